# Runs at install time, after the component `program`, with what Package.cmake defines.
# The host's own C and C++ runtimes stay in use, since its GPU driver was built against them.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${executable}
  MODULES ${glvnd}
  RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
foreach(library IN LISTS dependencies glvnd)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${CMAKE_INSTALL_PREFIX}/${private_libraries} RENAME ${name})
  # A search path of its own, as Debian's libnifti2 has, would hide the program's.
  file(RPATH_REMOVE FILE $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${private_libraries}/${name})
endforeach()
install_notices(${dependencies} ${glvnd})
