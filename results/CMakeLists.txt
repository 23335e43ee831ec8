add_subdirectory(runfile)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
add_library(results STATIC)
add_folders(results . changes detect import publish site)
target_link_libraries(results PUBLIC base runfile PkgConfig::SQLITE)

add_subdirectory(collector)
