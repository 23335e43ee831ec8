pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(SODIUM REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(TOML REQUIRED IMPORTED_TARGET tomlplusplus)

file(GLOB sources CONFIGURE_DEPENDS *.c *.cc)
list(FILTER sources EXCLUDE REGEX "/http\\.c$")
add_library(base STATIC ${sources})
target_link_libraries(base PUBLIC PkgConfig::JANSSON m PRIVATE Threads::Threads PkgConfig::SODIUM PkgConfig::TOML)

# Apart from base, so that only the programs that upload load libcurl.
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
add_library(http STATIC http.c)
target_link_libraries(http PUBLIC base PRIVATE PkgConfig::CURL)
