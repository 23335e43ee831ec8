pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.4)

add_library(targets STATIC)
add_folders(targets . launchers)
target_link_libraries(targets PUBLIC base PkgConfig::HWLOC Threads::Threads)
file(GLOB devices CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/devices devices/*.toml)
embed_files(targets device_files ${CMAKE_CURRENT_SOURCE_DIR}/devices ${devices})
