# The relocatable archive: bin/voxcast, and in lib/ everything that it needs beyond the C and C++
# runtimes and the NVIDIA driver.

# RPATH, unlike RUNPATH, also serves the libraries' own dependencies and what they open at run time.
target_link_options(voxcast PRIVATE LINKER:--disable-new-dtags)
set_target_properties(voxcast PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")

# Opened at run time, so no scan finds them. glvnd is the vendor-neutral front of EGL and OpenGL.
set(run_time_libraries "")
if(VOXCAST_HAS_CUDA)
  find_library(GLVND_EGL libEGL.so.1)
  find_library(GLVND_OPENGL libOpenGL.so.0)
  foreach(library GLVND_EGL GLVND_OPENGL NVJPEG_LIBRARY)
    if(${library})
      list(APPEND run_time_libraries ${${library}})
    endif()
  endforeach()
  if(NVJPEG_LIBRARY)
    cmake_path(GET NVJPEG_LIBRARY PARENT_PATH nvjpeg_folder)
    set_target_properties(voxcast PROPERTIES BUILD_RPATH ${nvjpeg_folder})
  endif()
endif()

install(TARGETS voxcast RUNTIME DESTINATION bin)
install(FILES README.md DESTINATION .)
install(DIRECTORY docs DESTINATION .)
install(CODE "set(program \"$<TARGET_FILE:voxcast>\")\nset(run_time_libraries \"${run_time_libraries}\")")
install(SCRIPT cmake/InstallLibraries.cmake)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME voxcast-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
