find_package(spdlog REQUIRED)

voxcast_layer(render error.cpp log.cpp scalar_type.cpp volume_reader.cpp)
target_link_libraries(voxcast_render PUBLIC fmt::fmt glm::glm PRIVATE spdlog::spdlog)
