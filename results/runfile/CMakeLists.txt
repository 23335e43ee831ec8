add_library(runfile STATIC fields.c read.c run.c write.c)
target_link_libraries(runfile PUBLIC base)
