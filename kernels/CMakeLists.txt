if(VOXCAST_HAS_CUDA)
  voxcast_layer(kernels)
  # 20012 is about GLM's defaulted constructors, and 128 about loops that a template's arguments leave out.
  # Denormals are kept, so that tiny values still show.
  target_compile_options(voxcast_kernels PRIVATE
    --use_fast_math --ftz=false --expt-relaxed-constexpr --diag-suppress=20012,128 -lineinfo)
  target_link_libraries(voxcast_kernels PUBLIC glm::glm)
else()
  voxcast_layer(kernels EXCLUDE ^launchers/)
  target_link_libraries(voxcast_kernels INTERFACE glm::glm)
endif()
