# cmake -DOUTPUT=SOURCE -DHEADER=PATH -DFUNCTION=NAME -DFILES=LIST -P Embed.cmake defines the function that the
# header declares. It returns the contents of one of the files, by the name of that file.
set(cases "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND cases "    if (name == \"${name}\") return std::string_view(\"${escaped}\", ${size});\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"

std::optional<std::string_view> voxcast::${FUNCTION}(std::string_view name) {
${cases}    return std::nullopt;
}
")
