pkg_check_modules(LIBTIFF REQUIRED IMPORTED_TARGET GLOBAL libtiff-4>=4.5)
pkg_check_modules(PUGIXML REQUIRED IMPORTED_TARGET GLOBAL pugixml)
pkg_check_modules(STACK_SPNG REQUIRED IMPORTED_TARGET GLOBAL spng)

target_sources(voxcast_formats PRIVATE
  calibration.cpp
  image_folder.cpp
  imagej_description.cpp
  numbered_names.cpp
  ome_tiff.cpp
  ome_xml.cpp
  picture_stack.cpp
  png_file.cpp
  shape_description.cpp
  slice_names.cpp
  tiff.cpp
  tiff_file.cpp
  tiff_pixels.cpp)
target_link_libraries(voxcast_formats
  PRIVATE PkgConfig::LIBTIFF PkgConfig::PUGIXML PkgConfig::STACK_SPNG nlohmann_json::nlohmann_json)
