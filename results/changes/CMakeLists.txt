add_library(changes STATIC)
add_folders(changes .)
target_link_libraries(changes PUBLIC base runfile verdict store history PRIVATE detect)
