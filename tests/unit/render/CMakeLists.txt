find_package(rapidcheck REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(voxcast_render_tests ${sources})
target_link_libraries(voxcast_render_tests
  PRIVATE voxcast_render voxcast_kernels voxcast_warnings GTest::gmock PkgConfig::EPOXY rapidcheck)
target_compile_options(voxcast_render_tests PRIVATE -O1)
gtest_discover_tests(voxcast_render_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(TARGET voxcast_tracers_avx2)
  add_test(NAME Cpu.BaselineSkipsAndMeetsClosedForms
    COMMAND voxcast_render_tests --gtest_filter=Skipping.*/cpu:ClosedForm.*/cpu)
  set_tests_properties(Cpu.BaselineSkipsAndMeetsClosedForms
    PROPERTIES ENVIRONMENT VOXCAST_CPU_INSTRUCTIONS=baseline)
  # Only through a shared function could an AVX instruction reach a processor without them.
  add_test(NAME Cpu.Avx2TracersShareNoFunction
    COMMAND ${CMAKE_NM} --defined-only --extern-only $<TARGET_OBJECTS:voxcast_tracers_avx2>)
  set_tests_properties(Cpu.Avx2TracersShareNoFunction
    PROPERTIES PASS_REGULAR_EXPRESSION kTracers FAIL_REGULAR_EXPRESSION " [TW] ")
endif()

compile_by_folder(voxcast_render_tests)
