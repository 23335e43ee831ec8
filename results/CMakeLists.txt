add_subdirectory(runfile)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
add_library(results STATIC)
add_folders(results store history changes detect import notify publish site)
target_link_libraries(results PUBLIC base http runfile PkgConfig::SQLITE)

add_subdirectory(collector)
