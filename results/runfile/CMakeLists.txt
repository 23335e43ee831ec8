add_library(runfile STATIC)
add_folders(runfile .)
target_link_libraries(runfile PUBLIC base)
