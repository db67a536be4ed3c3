voxcast_layer(measure)
target_link_libraries(voxcast_measure PUBLIC voxcast_volume PRIVATE TBB::tbb)
set_source_files_properties(statistics.cpp PROPERTIES COMPILE_OPTIONS "${hot_loop_options}")
