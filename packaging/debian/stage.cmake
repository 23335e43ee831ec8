# Run by CPack on the installed files: what Debian wants otherwise than `cmake --install` has it.
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)
set(doc ${usr}/share/doc/plumbline)

file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
configure_file(${CMAKE_CURRENT_LIST_DIR}/lintian-overrides ${usr}/share/lintian/overrides/plumbline
  COPYONLY NO_SOURCE_PERMISSIONS)

file(WRITE ${doc}/copyright "Format: https://www.debian.org/doc/packaging-manuals/copyright-format/1.0/\n")
file(APPEND ${doc}/copyright "Upstream-Name: Plumbline\n")
# Moves an MIT licence into the copyright file.
function(add_licence name files comment)
  file(READ ${doc}/${name} text)
  file(REMOVE ${doc}/${name})
  if(NOT text MATCHES "MIT License")
    message(FATAL_ERROR "${name} is not the MIT licence; teach ${CMAKE_CURRENT_FUNCTION_LIST_FILE} about it")
  endif()
  string(REGEX MATCH "Copyright \\(c\\) ([^\r\n]*)[\r\n]+(.*[^\r\n])" found "${text}")
  string(REPLACE "\r" "" terms "${CMAKE_MATCH_2}")
  string(REPLACE "\n\n" "\n.\n" terms "${terms}")
  string(REPLACE "\n" "\n " terms "${terms}")
  file(APPEND ${doc}/copyright "\nFiles: ${files}\n${comment}Copyright: ${CMAKE_MATCH_1}\nLicense: Expat\n ${terms}\n")
endfunction()
add_licence(LICENSE * "")
file(GLOB bundled RELATIVE ${doc} ${doc}/LICENSE.*)
foreach(file IN LISTS bundled)
  string(REPLACE LICENSE. "" name ${file})
  add_licence(${file} usr/bin/bench-report "Comment: The web view in this program includes npm's package ${name}.\n")
endforeach()

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${doc}/changelog "plumbline (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
  "  * Built from the source of Plumbline ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")

file(GLOB pages ${usr}/share/man/man1/*.1)
execute_process(COMMAND gzip -9 --no-name ${doc}/changelog ${pages} COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask of the one who packs.
execute_process(COMMAND chmod -R u=rwX,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
