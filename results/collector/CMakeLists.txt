pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
add_library(collector STATIC)
add_folders(collector .)
target_link_libraries(collector PUBLIC base store
                      PRIVATE runfile changes site PkgConfig::MICROHTTPD PkgConfig::ZLIB Threads::Threads)
