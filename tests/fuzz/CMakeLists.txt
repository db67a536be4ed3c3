add_executable(fuzz_readers fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE voxcast_formats voxcast_warnings)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)

add_executable(fuzz_messages fuzz_messages.cpp)
target_link_libraries(fuzz_messages PRIVATE voxcast_api voxcast_warnings)
target_link_options(fuzz_messages PRIVATE -fsanitize=fuzzer)
