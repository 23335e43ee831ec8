add_executable(bench-run commands.c doctor.c main.c new.c)
embed_files(bench-run suite_templates ${CMAKE_CURRENT_SOURCE_DIR}/templates
  c/suite.toml c/saxpy.c c/reference.c tvm/suite.toml tvm/generate.py tvm/reference.c
)
target_link_libraries(bench-run PRIVATE cli workflow)
add_dependencies(bench-run bench-worker)
