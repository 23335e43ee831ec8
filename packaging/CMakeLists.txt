# What `cmake --install` and CPack put where. Nothing holds the prefix, so the tree can be moved.
include(GNUInstallDirs)
set(source ${PROJECT_SOURCE_DIR})
# bench-run looks for its observer, worker and modules beside its real self. They stay off PATH, and bin/ has links.
set(private lib/plumbline)
set(shared ${CMAKE_INSTALL_DATADIR}/plumbline)

function(install_link name target)
  cmake_path(ABSOLUTE_PATH target BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH target ${CMAKE_INSTALL_FULL_BINDIR} ${target})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links)
  file(CREATE_LINK ${target} ${CMAKE_CURRENT_BINARY_DIR}/links/${name} SYMBOLIC)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/links/${name} TYPE BIN)
endfunction()

get_property(modules GLOBAL PROPERTY worker_modules)
install(TARGETS bench-run bench-observe bench-worker ${modules} DESTINATION ${private})
install(TARGETS bench-report)
install(PROGRAMS ${source}/cli/bench-follow DESTINATION ${private})
install_link(bench-run ${private}/bench-run)
install_link(bench-follow ${private}/bench-follow)

file(GLOB generator_scripts CONFIGURE_DEPENDS ${source}/scripts/generators/*.sh)
file(GLOB generator_pins CONFIGURE_DEPENDS ${source}/scripts/generators/*.txt)
install(PROGRAMS ${source}/scripts/install-generator DESTINATION ${shared}/scripts)
install(PROGRAMS ${generator_scripts} DESTINATION ${shared}/scripts/generators)
install(FILES ${generator_pins} DESTINATION ${shared}/scripts/generators)
install(FILES ${source}/scripts/lib/cache.sh DESTINATION ${shared}/scripts/lib)
install_link(bench-install-generator ${shared}/scripts/install-generator)

# build/bin has the same commands.
configure_file(${source}/cli/bench-follow ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-follow COPYONLY)
file(CREATE_LINK ${source}/scripts/install-generator ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-install-generator SYMBOLIC)

set(litter PATTERN ".*" EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN compile_flags.txt EXCLUDE)
install(DIRECTORY ${source}/suites DESTINATION ${shared} ${litter})
install(DIRECTORY ${source}/docs ${source}/examples TYPE DOC ${litter} PATTERN quickstart EXCLUDE)
install(FILES ${source}/harness/benchmark-c/example.c DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples/benchmark-c)
install(FILES ${source}/README.md ${source}/LICENSE TYPE DOC)
if(PLUMBLINE_WEB AND NPM)
  # All that the view depends on ends up in bench-report, but for the bundler.
  file(READ ${source}/web/package.json manifest)
  string(JSON count LENGTH "${manifest}" dependencies)
  foreach(ordinal RANGE 1 ${count})
    math(EXPR index "${ordinal} - 1")
    string(JSON name MEMBER "${manifest}" dependencies ${index})
    if(NOT name STREQUAL esbuild)
      install(FILES ${PROJECT_BINARY_DIR}/web/node_modules/${name}/LICENSE TYPE DOC RENAME LICENSE.${name})
    endif()
  endforeach()
endif()

install(DIRECTORY systemd/ DESTINATION lib/systemd/system FILES_MATCHING PATTERN "plumbline-*")
install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME plumbline.conf)
install(FILES systemd/tmpfiles.conf DESTINATION lib/tmpfiles.d RENAME plumbline.conf)

include(benchmark_c.cmake)
include(manual.cmake)
include(debian/deb.cmake)
