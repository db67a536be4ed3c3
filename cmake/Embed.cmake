# cmake -DOUTPUT=SOURCE -DFILES=LIST -P Embed.cmake writes the embeddedFile() of api/json/embedded.h.
set(cases "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(SIZE ${file} size)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND cases "    if (name == \"${name}\") return std::string_view(\"${escaped}\", ${size});\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"api/json/embedded.h\"

std::optional<std::string_view> voxcast::embeddedFile(std::string_view name) {
${cases}    return std::nullopt;
}
")
