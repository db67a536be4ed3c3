find_package(spdlog REQUIRED)
pkg_check_modules(EPOXY REQUIRED IMPORTED_TARGET GLOBAL epoxy)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libisal spng)
pkg_check_modules(TURBOJPEG REQUIRED IMPORTED_TARGET libturbojpeg)

voxcast_layer(render
  accumulation.cpp backend.cpp camera.cpp cuts.cpp device_fault.cpp diagnostics.cpp error.cpp frame_task.cpp
  geometry.cpp host_memory.cpp image.cpp job_builder.cpp label_look.cpp layer_builder.cpp levels.cpp light.cpp
  load_queue.cpp log.cpp look.cpp memory_shares.cpp pick_task.cpp picture_queue.cpp ray_steps.cpp
  reduction.cpp renderer.cpp resident_mesh.cpp resident_texture.cpp resolved_view.cpp resource_cache.cpp
  scalar_type.cpp scene_assembler.cpp scene_loader.cpp scene_planner.cpp scheduler.cpp series_preloader.cpp
  shared_library.cpp stored_gradients.cpp texture_spec.cpp tile_sampler.cpp transfer_function.cpp
  value_summary.cpp value_survey.cpp view.cpp visible_bounds.cpp volume_reader.cpp volume_summaries.cpp
  worker_pool.cpp
  cpu/cpu_backend.cpp cpu/cpu_rays.cpp cpu/cpu_texture.cpp cpu/distance_map.cpp cpu/instruction_set.cpp
  encode/encode.cpp encode/jpeg.cpp encode/png.cpp
  gl/draw_pixels.cpp gl/egl.cpp gl/mesh_buffers.cpp gl/mesh_outline.cpp gl/mesh_rasteriser.cpp gl/objects.cpp)
target_link_libraries(voxcast_render
  PUBLIC fmt::fmt glm::glm
  PRIVATE voxcast_kernels PkgConfig::EPOXY PkgConfig::PNG PkgConfig::TURBOJPEG
          spdlog::spdlog TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(voxcast_render PRIVATE EGL_NO_X11)
set_source_files_properties(encode/png.cpp PROPERTIES COMPILE_OPTIONS -O3)
set(hot_loop_options -O3 -fno-math-errno -fno-trapping-math)
set_source_files_properties(cpu/cpu_texture.cpp cpu/distance_map.cpp reduction.cpp resident_texture.cpp
  value_survey.cpp PROPERTIES COMPILE_OPTIONS "${hot_loop_options}")

# add_tracers(NAME OPTIONS...) compiles the ray caster for one instruction set, as voxcast::NAME::kTracers.
function(add_tracers name)
  add_library(voxcast_tracers_${name} OBJECT cpu/tracers.cpp)
  target_include_directories(voxcast_tracers_${name} PRIVATE ${PROJECT_BINARY_DIR}/include/render)
  target_link_libraries(voxcast_tracers_${name} PRIVATE voxcast_kernels voxcast_warnings)
  target_compile_definitions(voxcast_tracers_${name} PRIVATE VOXCAST_INSTRUCTION_SET=${name})
  target_compile_options(voxcast_tracers_${name} PRIVATE ${hot_loop_options} ${ARGN})
  target_sources(voxcast_render PRIVATE $<TARGET_OBJECTS:voxcast_tracers_${name}>)
endfunction()

add_tracers(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_tracers(avx2 -mavx2 -mfma -mf16c)
  if(VOXCAST_SANITIZE)
    # Instrumenting a set takes minutes, and this one is the same source as the one that runs.
    target_compile_options(voxcast_tracers_baseline PRIVATE -O0 -fno-sanitize=all)
  endif()
endif()

if(NOT VOXCAST_HAS_CUDA)
  target_sources(voxcast_render PRIVATE cuda/without_cuda.cpp)
  return()
endif()

target_sources(voxcast_render PRIVATE
  cuda/cuda_backend.cpp cuda/cuda_checks.cpp cuda/cuda_lane.cpp cuda/cuda_texture.cpp cuda/device.cpp
  cuda/cuda_gradients.cpp cuda/handles.cpp cuda/shared_pbo.cpp)
target_link_libraries(voxcast_render PRIVATE CUDA::cudart_static)
if(NVJPEG_INCLUDE_DIR)
  target_sources(voxcast_render PRIVATE cuda/nvjpeg_encoder.cpp)
  target_include_directories(voxcast_render SYSTEM PRIVATE ${NVJPEG_INCLUDE_DIR})
else()
  target_sources(voxcast_render PRIVATE cuda/without_nvjpeg.cpp)
endif()
