add_executable(bench-report commands.c main.c)
target_link_libraries(bench-report PRIVATE cli collector results)

include(${PROJECT_SOURCE_DIR}/web/view.cmake)
embed_view(bench-report)
