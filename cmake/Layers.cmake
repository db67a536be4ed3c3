# Compiles the C++ sources that TARGET has so far as one translation unit a folder. Reading the same headers
# for each small file takes most of the compiler's and the linter's time. The price is that the file-local
# names of a folder must differ. A source with options of its own stays apart, and -DVOXCAST_UNITY=OFF keeps all apart.
option(VOXCAST_UNITY "Compile each folder as one translation unit" ON)
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VOXCAST_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# voxcast_layer(NAME [EXCLUDE REGEX]) makes the library voxcast_NAME from every source in and under the
# current folder, but for those whose relative paths match REGEX.
#
# Its headers are included by their path in the repository, without any leading "server/". That path is a link
# which only the libraries using this one can see, so an include that goes against the layering does not compile.
function(voxcast_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" EXCLUDE "")
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp *.cu)
  if(layer_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${layer_EXCLUDE})
  endif()

  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  string(REGEX REPLACE "^server/" "" folder ${folder})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  set(link ${include_root}/${folder})
  cmake_path(GET link PARENT_PATH link_parent)
  file(MAKE_DIRECTORY ${link_parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${link} SYMBOLIC)

  if(sources)
    add_library(voxcast_${name} STATIC ${sources})
    target_include_directories(voxcast_${name} PUBLIC ${include_root})
    target_link_libraries(voxcast_${name} PRIVATE voxcast_warnings)
    compile_by_folder(voxcast_${name})
  else()
    add_library(voxcast_${name} INTERFACE)
    target_include_directories(voxcast_${name} INTERFACE ${include_root})
  endif()
endfunction()

add_library(voxcast_warnings INTERFACE)
target_compile_options(voxcast_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>)
# GCC takes a source in a translation unit of several for a header, which may not use file-local types.
target_compile_options(voxcast_warnings INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
if(VOXCAST_WERROR)
  target_compile_options(voxcast_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps in std::string's own concatenation.
  target_compile_options(voxcast_warnings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()

# These options are for loops over voxels. GCC vectorises them only at -O3, and those that compare floats only without traps.
set(hot_loop_options -O3 -fno-math-errno -fno-trapping-math)
