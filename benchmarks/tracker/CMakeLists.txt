add_executable(make-store make_store.c)
target_link_libraries(make-store PRIVATE store)
set_target_properties(make-store PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)
