add_library(history STATIC)
add_folders(history .)
target_link_libraries(history PUBLIC base runfile store)
