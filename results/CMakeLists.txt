add_subdirectory(runfile)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
add_library(results STATIC schema.c sql.c store.c store_add.c)
target_link_libraries(results PUBLIC base runfile PkgConfig::SQLITE)
