# embed_files(TARGET SYMBOL ROOT FILE...) compiles files into TARGET as `const struct embedded_file SYMBOL[]`
# (base/embedded.h), each named by its path under ROOT, so that the programs work wherever they are copied.
function(embed_files target symbol root)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  set(blobs "")
  set(rows "")
  set(paths "")
  foreach(name IN LISTS ARGN)
    string(MAKE_C_IDENTIFIER "${symbol}_${name}" blob)
    string(APPEND blobs "EMBED_BLOB(${blob}, \"${root}/${name}\");\n")
    string(APPEND rows "    {\"${name}\", ${blob}, ${blob}_end},\n")
    list(APPEND paths ${root}/${name})
  endforeach()
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT
    "#include \"base/embedded.h\"\n@blobs@const struct embedded_file @symbol@[] = {\n@rows@    {0, 0, 0},\n};\n")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}")
  target_sources(${target} PRIVATE ${source})
endfunction()
