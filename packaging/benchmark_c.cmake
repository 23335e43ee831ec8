# The library, its header, and the files by which CMake and pkg-config find them wherever the tree is moved.
include(CMakePackageConfigHelpers)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/benchmark_c)

install(TARGETS benchmark_c EXPORT benchmark_c
  LIBRARY COMPONENT benchmark_c PUBLIC_HEADER COMPONENT benchmark_c INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT benchmark_c NAMESPACE benchmark_c:: FILE benchmark_cConfig.cmake
  DESTINATION ${config_folder} COMPONENT benchmark_c)
write_basic_package_version_file(benchmark_cConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/benchmark_cConfigVersion.cmake
  DESTINATION ${config_folder} COMPONENT benchmark_c)

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
file(RELATIVE_PATH includedir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(benchmark_c.pc.in benchmark_c.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/benchmark_c.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT benchmark_c)
