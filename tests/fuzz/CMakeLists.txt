add_library(fuzz_targets OBJECT support.c)
add_folders(fuzz_targets targets)
target_link_libraries(fuzz_targets PUBLIC remote reporters store changes import notify site collector)

add_executable(replay replay.c)
target_link_libraries(replay PRIVATE fuzz_targets)
add_test(NAME fuzz_inputs COMMAND replay ${CMAKE_CURRENT_SOURCE_DIR}/inputs)

# Needs clang: scripts/fuzz builds it.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.c)
target_link_libraries(fuzzer PRIVATE fuzz_targets)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

set_target_properties(replay fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
