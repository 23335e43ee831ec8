add_library(detect STATIC)
add_folders(detect .)
target_link_libraries(detect PUBLIC base)
