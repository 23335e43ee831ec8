add_library(site STATIC)
add_folders(site .)
target_link_libraries(site PUBLIC base runfile verdict store history changes PRIVATE notify)
