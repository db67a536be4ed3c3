find_package(CLI11 REQUIRED)

voxcast_layer(cli EXCLUDE ^main.cpp)
target_link_libraries(voxcast_cli PUBLIC voxcast_api PRIVATE CLI11::CLI11)
# It runs once, and optimising CLI11 takes longer than all its runs together.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS "VOXCAST_CUDA_SUMMARY=\"${VOXCAST_CUDA_SUMMARY}\"")

add_executable(voxcast main.cpp)
target_link_libraries(voxcast PRIVATE voxcast_cli voxcast_warnings)
