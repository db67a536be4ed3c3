# voxcast_layer(NAME SOURCES...) makes the library voxcast_NAME from the current folder.
#
# Its headers are included as "NAME/file.h" through a link that only the libraries using it can
# see, so an include that goes against the layering does not compile.
function(voxcast_layer name)
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  if(ARGN)
    add_library(voxcast_${name} STATIC ${ARGN})
    target_include_directories(voxcast_${name} PUBLIC ${include_root})
    target_link_libraries(voxcast_${name} PRIVATE voxcast_warnings)
  else()
    add_library(voxcast_${name} INTERFACE)
    target_include_directories(voxcast_${name} INTERFACE ${include_root})
  endif()
endfunction()

add_library(voxcast_warnings INTERFACE)
target_compile_options(voxcast_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow -Wno-missing-field-initializers>)
if(VOXCAST_WERROR)
  target_compile_options(voxcast_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports overlaps in std::string's own concatenation.
  target_compile_options(voxcast_warnings INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
endif()
