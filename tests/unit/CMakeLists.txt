pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# For the tests that span the libraries of harness/.
add_library(harness ALIAS remote)

# Each folder here tests the library of the same name; each test_*.c in it is one program.
file(GLOB sources CONFIGURE_DEPENDS */test_*.c)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME library)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_link_libraries(${name} PRIVATE ${library} PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_definitions(test_tensors PRIVATE PUBLIC_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
# The longest starts first, and ./check fast leaves it out.
set_tests_properties(test_sequential PROPERTIES COST 100 LABELS slow)

add_executable(identify code/identify.c)
set_target_properties(identify PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(identify PRIVATE code)
