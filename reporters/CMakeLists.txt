add_library(reporters STATIC)
add_folders(reporters .)
target_link_libraries(reporters PUBLIC base results http)
