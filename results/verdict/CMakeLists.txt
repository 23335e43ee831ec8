add_library(verdict STATIC)
add_folders(verdict .)
target_link_libraries(verdict PUBLIC base runfile)
