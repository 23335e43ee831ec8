add_library(reporters STATIC
  console.c json.c progress.c registry.c send.c store.c terminal.c upload.c
)
target_link_libraries(reporters PUBLIC base results http)
