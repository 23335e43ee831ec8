# add_folders(TARGET FOLDER...) compiles the C and C++ files that lie directly in each folder into TARGET.
function(add_folders target)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.cc)
    target_sources(${target} PRIVATE ${sources})
  endforeach()
endfunction()
