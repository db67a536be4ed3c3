voxcast_layer(volume)
target_link_libraries(voxcast_volume PUBLIC voxcast_base glm::glm PRIVATE TBB::tbb)
set_source_files_properties(histogram.cpp reduction.cpp survey.cpp PROPERTIES COMPILE_OPTIONS "${hot_loop_options}")
