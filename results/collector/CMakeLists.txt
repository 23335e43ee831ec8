pkg_check_modules(MICROHTTPD REQUIRED IMPORTED_TARGET libmicrohttpd)
add_library(collector STATIC listen.c routes.c server.c)
target_link_libraries(collector PUBLIC results PRIVATE PkgConfig::MICROHTTPD Threads::Threads)
