voxcast_layer(catalog catalog.cpp generated.cpp listing.cpp probe.cpp served_paths.cpp statistics.cpp)
target_link_libraries(voxcast_catalog PUBLIC voxcast_formats PRIVATE TBB::tbb)

# GCC vectorises the loops over voxels only at -O3, and those that compare floats only without traps.
set_source_files_properties(statistics.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fno-trapping-math")
