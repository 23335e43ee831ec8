add_library(import STATIC)
add_folders(import .)
target_link_libraries(import PUBLIC base runfile store)
