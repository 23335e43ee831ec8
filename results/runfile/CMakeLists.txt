add_library(runfile STATIC run.c write.c)
target_link_libraries(runfile PUBLIC base)
