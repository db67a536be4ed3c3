find_package(spdlog REQUIRED)
pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)

voxcast_layer(base)
target_link_libraries(voxcast_base PUBLIC fmt::fmt
  PRIVATE spdlog::spdlog PkgConfig::UTF8PROC Threads::Threads ${CMAKE_DL_LIBS})
