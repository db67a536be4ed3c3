find_package(spdlog REQUIRED)

voxcast_layer(base)
target_link_libraries(voxcast_base PUBLIC fmt::fmt PRIVATE spdlog::spdlog Threads::Threads ${CMAKE_DL_LIBS})
