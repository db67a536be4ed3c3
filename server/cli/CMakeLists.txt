find_package(CLI11 REQUIRED)

voxcast_layer(cli
  command_line.cpp doctor.cpp files.cpp health.cpp idle_trim.cpp info.cpp option_values.cpp
  progress_bar.cpp render.cpp serve.cpp service.cpp shutdown.cpp token_store.cpp video.cpp
  bench/bench.cpp bench/connection.cpp bench/crowd.cpp bench/motion.cpp bench/probe.cpp bench/quality.cpp
  bench/report.cpp bench/server_process.cpp bench/table.cpp bench/yardsticks.cpp bench/timing.cpp
  bench/usage.cpp bench/viewer.cpp)
target_link_libraries(voxcast_cli PUBLIC voxcast_api PRIVATE CLI11::CLI11)
# It runs once, and optimising CLI11 takes longer than all its runs together.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS "VOXCAST_CUDA_SUMMARY=\"${VOXCAST_CUDA_SUMMARY}\"")

add_executable(voxcast main.cpp)
target_link_libraries(voxcast PRIVATE voxcast_cli voxcast_warnings)
