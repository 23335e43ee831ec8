add_library(reporters STATIC
  console.c gbench.c json.c progress.c registry.c send.c store.c summary.c terminal.c upload.c
)
target_link_libraries(reporters PUBLIC base results http)
