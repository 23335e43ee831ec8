add_library(reporters STATIC)
add_folders(reporters .)
embed_files(reporters report_style ${CMAKE_CURRENT_SOURCE_DIR} html.css)
target_link_libraries(reporters PUBLIC jobs base runfile verdict waivers store http)
