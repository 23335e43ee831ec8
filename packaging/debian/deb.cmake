set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Plumbline authors <plumbline@example.org>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "benchmark harness and regression tracker for generated kernels")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Plumbline checks the output of kernels from TVM, TACO, Accera or any C
compiler, times them pinned, and tells which commit made them slower, by how
much and why. It measures on one machine or on many, over SSH and Slurm, and
charts the results as a static site or through a collector.")
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/stage.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "gcc | c-compiler, g++ | c++-compiler, libc6-dev | libc-dev, binutils, make, pkg-config, git, openssh-client, python3-venv, ca-certificates")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "slurm-client, linux-perf, cmake, libopenblas-dev, libomp5, bash-completion")
foreach(name postinst prerm postrm shlibs triggers)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/${name})
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
