# What bench-run and bench-worker share.
add_library(protocol OBJECT dtype.c worker/job.c)
target_link_libraries(protocol PUBLIC base Threads::Threads ${CMAKE_DL_LIBS})

add_executable(bench-worker
  worker/main.c worker/callers.c worker/counters.c worker/flush.c worker/libraries.c worker/runtimes.c worker/timing.c
)
add_folders(bench-worker kinds/*/worker)
target_link_libraries(bench-worker PRIVATE protocol)
# Kernels find the host functions that they expect here, and nothing else of ours.
target_link_options(bench-worker PRIVATE LINKER:--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/worker/exports.list)

function(add_worker_module name source)
  add_library(${name} MODULE ${source})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_dependencies(bench-worker ${name})
  set_property(GLOBAL APPEND PROPERTY worker_modules ${name})
endfunction()

add_worker_module(bench-redirect worker/redirect.c)
# An audit module is loaded before the sanitizers' runtime can be.
target_compile_options(bench-redirect PRIVATE -fno-sanitize=all)
target_link_options(bench-redirect PRIVATE -fno-sanitize=all)

pkg_check_modules(PAPI IMPORTED_TARGET papi)
if(PAPI_FOUND)
  add_worker_module(bench-counters worker/papi.c)
  target_link_libraries(bench-counters PRIVATE PkgConfig::PAPI)
else()
  message(WARNING "PAPI was not found: hardware counters will be reported as absent")
endif()

add_library(harness STATIC)
add_folders(harness kinds kinds/* suite code build measure engines tensor aie roof)
embed_files(harness python_hook ${CMAKE_CURRENT_SOURCE_DIR}/build sitecustomize.py)
target_link_libraries(harness PUBLIC base runfile verdict targets protocol)
file(GLOB kind_scripts CONFIGURE_DEPENDS kinds/*/*.cmake)
foreach(script IN LISTS kind_scripts)
  include(${script})
endforeach()

add_library(workflow STATIC)
add_folders(workflow vcs anchors jobs remote remote/agent)
target_link_libraries(workflow PUBLIC harness store waivers)

add_subdirectory(benchmark-c)
