pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.34)
add_library(store STATIC)
add_folders(store .)
target_link_libraries(store PUBLIC base runfile verdict PRIVATE PkgConfig::SQLITE)
