add_library(publish STATIC)
add_folders(publish .)
target_link_libraries(publish PUBLIC base store PRIVATE runfile site)
