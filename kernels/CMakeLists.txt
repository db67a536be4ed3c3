if(VOXCAST_HAS_CUDA)
  voxcast_layer(kernels distance_map.cu gradients.cu ray_caster.cu self_test.cu statistics.cu stretch.cu
    texture_use.cu)
  # 20012 is about GLM's defaulted constructors. Denormals are kept, so that tiny values still show.
  target_compile_options(voxcast_kernels PRIVATE
    --use_fast_math --ftz=false --expt-relaxed-constexpr --diag-suppress=20012 -lineinfo)
  target_link_libraries(voxcast_kernels PUBLIC glm::glm)
else()
  voxcast_layer(kernels)
  target_link_libraries(voxcast_kernels INTERFACE glm::glm)
endif()
