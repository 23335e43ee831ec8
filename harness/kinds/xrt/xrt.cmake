# The adapter is no part of our programs: bench-run compiles it where XRT is.
embed_files(kinds xrt_adapter_sources ${CMAKE_CURRENT_LIST_DIR}/glue adapter.cc adapter.h)
target_sources(bench-worker PRIVATE aie/words.c)
