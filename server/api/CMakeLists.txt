set(web ${PROJECT_SOURCE_DIR}/web)
set(bundle ${PROJECT_BINARY_DIR}/web)
set(viewer_files ${bundle}/index.html ${bundle}/app.js ${bundle}/app.css ${bundle}/icon.svg)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${web}/src/*)
find_program(NODE node REQUIRED)
add_custom_command(OUTPUT ${viewer_files}
  COMMAND ${NODE} ${web}/build.mjs ${bundle}
  DEPENDS ${viewer_sources} ${web}/build.mjs ${web}/package-lock.json
  COMMENT "Bundling the viewer" VERBATIM)

set(embedded_files ${viewer_files} ${CMAKE_CURRENT_SOURCE_DIR}/view/presets.json)
set(embedded_source ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(OUTPUT ${embedded_source}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded_source} "-DFILES=${embedded_files}"
          -DHEADER=api/json/embedded.h -DFUNCTION=embeddedFile -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  DEPENDS ${embedded_files} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
  COMMENT "Embedding the viewer and the presets" VERBATIM)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
pkg_check_modules(PROMETHEUS REQUIRED IMPORTED_TARGET prometheus-cpp-core)

voxcast_layer(api)
target_sources(voxcast_api PRIVATE ${embedded_source})
target_link_libraries(voxcast_api
  PUBLIC voxcast_catalog voxcast_measure voxcast_net voxcast_render nlohmann_json::nlohmann_json
  PRIVATE OpenSSL::Crypto PkgConfig::PROMETHEUS)
target_compile_definitions(voxcast_api PUBLIC VOXCAST_VERSION="${PROJECT_VERSION}")
