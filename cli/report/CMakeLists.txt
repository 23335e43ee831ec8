add_executable(bench-report)
add_folders(bench-report .)
target_link_libraries(bench-report PRIVATE cli reporters runfile store detect changes import notify site publish collector)

include(${PROJECT_SOURCE_DIR}/web/view.cmake)
embed_view(bench-report)
