# Man pages and shell completion, from the rows of each program's main.c.
add_library(manual OBJECT)
add_folders(manual manual)
target_link_libraries(manual PUBLIC cli)
set(templates ${PROJECT_SOURCE_DIR}/cli/run/templates)
file(GLOB kinds CONFIGURE_DEPENDS RELATIVE ${templates} ${templates}/*)
list(JOIN kinds | kinds)
target_compile_definitions(manual PRIVATE SUITE_KINDS="${kinds}")

# add_manual_file(PROGRAM FILE DESTINATION PART...): a PART is a file, @page or @tables.
function(add_manual_file program file destination)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${file})
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "^@")
  add_custom_command(OUTPUT ${output}
    COMMAND ${program}-manual ${ARGN} > ${output}.part
    COMMAND ${CMAKE_COMMAND} -E rename ${output}.part ${output}
    DEPENDS ${program}-manual ${sources} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(manuals PRIVATE ${output})
  install(FILES ${output} DESTINATION ${destination})
endfunction()

function(add_manuals program)
  add_executable(${program}-manual EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${program}>)
  set_target_properties(${program}-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/programs)
  add_dependencies(${program}-manual ${program})
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${program}-manual PRIVATE manual ${libraries})
  target_link_options(${program}-manual PRIVATE LINKER:--wrap=cli_main LINKER:--strip-debug)

  set(compdef ${CMAKE_CURRENT_BINARY_DIR}/${program}.compdef)
  file(CONFIGURE OUTPUT ${compdef} CONTENT "#compdef ${program}\n")
  add_manual_file(${program} ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1 @page man/${program}.roff)
  add_manual_file(${program} ${program} ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    completion/common.sh completion/bash.sh @tables)
  add_manual_file(${program} _${program} ${CMAKE_INSTALL_DATADIR}/zsh/site-functions
    ${compdef} completion/common.sh completion/zsh.zsh @tables)
endfunction()

install(FILES man/bench-follow.1 man/bench-install-generator.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(WARNING "The programs' man pages and completion are left out: set CMAKE_CROSSCOMPILING_EMULATOR")
else()
  add_custom_target(manuals ALL)
  add_manuals(bench-run)
  add_manuals(bench-report)
endif()
