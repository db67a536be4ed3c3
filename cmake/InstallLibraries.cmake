# Runs at install time, after the component `program`, with what Package.cmake defines.
# The host's own C and C++ runtimes stay in use, since its GPU driver was built against them. That goes for
# every part of glibc, because the parts work only with each other.
file(GET_RUNTIME_DEPENDENCIES
  EXECUTABLES ${executable}
  MODULES ${glvnd}
  RESOLVED_DEPENDENCIES_VAR dependencies
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(anl|c|dl|m|mvec|pthread|resolv|rt|util|gcc_s|stdc\\+\\+)\\.so")
set(jbig ${dependencies})
list(FILTER jbig INCLUDE REGEX "/libjbig\\.so")
list(FILTER dependencies EXCLUDE REGEX "/libjbig\\.so")

set(folder ${CMAKE_INSTALL_PREFIX}/${private_libraries})
foreach(library IN LISTS dependencies glvnd)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  file(INSTALL ${file} DESTINATION ${folder} RENAME ${name})
  # A search path of its own, as Debian's libnifti2 has, would hide the program's.
  file(RPATH_REMOVE FILE $ENV{DESTDIR}${folder}/${name})
endforeach()

# JBIG-KIT is under the GPL, so libtiff gets packaging/without_jbig.c in its place.
if(jbig)
  find_program(patchelf patchelf REQUIRED)
  file(INSTALL ${without_jbig} DESTINATION ${folder})
  cmake_path(GET jbig FILENAME old_name)
  cmake_path(GET without_jbig FILENAME new_name)
  file(GLOB libtiff $ENV{DESTDIR}${folder}/libtiff.so*)
  execute_process(COMMAND ${patchelf} --replace-needed ${old_name} ${new_name} ${libtiff} COMMAND_ERROR_IS_FATAL ANY)
endif()
install_notices(${dependencies} ${glvnd})
