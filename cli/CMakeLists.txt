add_library(cli STATIC help.c options.c)
target_link_libraries(cli PUBLIC base)
add_subdirectory(report)
add_subdirectory(run)
