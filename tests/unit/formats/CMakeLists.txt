find_package(ZLIB REQUIRED)

add_executable(voxcast_formats_tests catalog_test.cpp mesh_test.cpp playback_test.cpp readers_test.cpp)
target_link_libraries(voxcast_formats_tests
  PRIVATE voxcast_catalog voxcast_measure voxcast_warnings ZLIB::ZLIB GTest::gmock GTest::gtest_main)
gtest_discover_tests(voxcast_formats_tests DISCOVERY_MODE PRE_TEST)

# scripts/fuzz has a build of its own. This one only tells the linter how to read the harness.
add_library(voxcast_fuzz_harness OBJECT EXCLUDE_FROM_ALL ../../fuzz/fuzz_readers.cpp)
target_link_libraries(voxcast_fuzz_harness PRIVATE voxcast_formats voxcast_warnings)
compile_by_folder(voxcast_formats_tests)
