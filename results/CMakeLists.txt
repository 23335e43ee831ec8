add_subdirectory(runfile)

pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
add_library(results STATIC
  commit_order.c commits.c export.c schema.c sql.c store.c store_add.c tokens.c
  site/data.c site/read.c site/write.c
)
target_link_libraries(results PUBLIC base runfile PkgConfig::SQLITE)

add_subdirectory(collector)
