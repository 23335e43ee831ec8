add_library(runfile STATIC describe.c explanation.c fields.c gbench.c provenance.c read.c readings.c run.c write.c)
target_link_libraries(runfile PUBLIC base)
