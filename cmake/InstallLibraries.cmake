# Runs at install time, with `program` and `run_time_libraries` set by Package.cmake.
# The host's own C and C++ runtimes stay in use, since its GPU driver was built against them.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${program}
  MODULES ${run_time_libraries}
  RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
foreach(library IN LISTS dependencies run_time_libraries)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${CMAKE_INSTALL_PREFIX}/lib RENAME ${name})
endforeach()
