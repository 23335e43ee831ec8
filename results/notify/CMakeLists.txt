add_library(notify STATIC)
add_folders(notify .)
target_link_libraries(notify PUBLIC base store changes PRIVATE http verdict)
