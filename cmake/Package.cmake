# What is installed. `cmake --install` gives the component `program`, which uses the system's libraries
# but for nvJPEG. The archive adds `libraries`, and the .deb adds `debian`.
set(private_libraries lib/voxcast)
set(documents share/doc/voxcast)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# RPATH, unlike RUNPATH, also serves the libraries' own dependencies and what they open at run time.
target_link_options(voxcast PRIVATE LINKER:--disable-new-dtags)
# One path for both trees: one that CMake is to rewrite has an empty entry, which means the current folder.
set_target_properties(voxcast PROPERTIES BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "$ORIGIN/../${private_libraries};$ORIGIN/${private_libraries}")

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS voxcast RUNTIME DESTINATION bin)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})
install(FILES ${packaging}/voxcast.service DESTINATION lib/systemd/system)
install(FILES docker/voxcast.sbatch DESTINATION ${documents}/examples)

# nvJPEG and glvnd, the vendor-neutral front of EGL and OpenGL, are opened at run time: no scan finds them.
set(glvnd "")
set(cuda_toolkit "")
if(VOXCAST_HAS_CUDA)
  set(cuda_toolkit ${CUDAToolkit_BIN_DIR}/..)
  find_library(GLVND_EGL libEGL.so.1)
  find_library(GLVND_OPENGL libOpenGL.so.0)
  if(GLVND_EGL AND GLVND_OPENGL)
    set(glvnd ${GLVND_EGL} ${GLVND_OPENGL})
  endif()
  if(NVJPEG_LIBRARY)
    cmake_path(GET NVJPEG_LIBRARY FILENAME nvjpeg_name)
    file(REAL_PATH ${NVJPEG_LIBRARY} nvjpeg_file)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${private_libraries})
    file(CREATE_LINK ${nvjpeg_file} ${PROJECT_BINARY_DIR}/${private_libraries}/${nvjpeg_name} SYMBOLIC)
    install(FILES ${nvjpeg_file} DESTINATION ${private_libraries} RENAME ${nvjpeg_name})
  endif()
endif()

add_library(voxcast_without_jbig SHARED ${packaging}/without_jbig.c)
add_dependencies(voxcast voxcast_without_jbig)

install(CODE "
  set(executable \"$<TARGET_FILE:voxcast>\")
  set(glvnd \"${glvnd}\")
  set(without_jbig \"$<TARGET_FILE:voxcast_without_jbig>\")
  set(private_libraries ${private_libraries})
  function(install_notices)
    set(notices \"\${CMAKE_INSTALL_PREFIX}/${documents}/THIRD-PARTY-NOTICES\")
    execute_process(COMMAND \"${packaging}/notices\" \"${cuda_toolkit}\" \"${VOXCAST_FONT}\" \${ARGN}
      OUTPUT_FILE \"\$ENV{DESTDIR}\${notices}\" COMMAND_ERROR_IS_FATAL ANY)
    set(CMAKE_INSTALL_MANIFEST_FILES \${CMAKE_INSTALL_MANIFEST_FILES} \${notices} PARENT_SCOPE)
  endfunction()" ALL_COMPONENTS)
install(CODE "install_notices()")
install(SCRIPT cmake/InstallLibraries.cmake COMPONENT libraries EXCLUDE_FROM_ALL)

set(debian_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES ${packaging}/voxcast.env DESTINATION /etc/default RENAME voxcast ${debian_only})
install(FILES ${packaging}/debian/copyright DESTINATION ${documents} ${debian_only})
install(FILES ${packaging}/debian/lintian-overrides DESTINATION share/lintian/overrides RENAME voxcast
  ${debian_only})

set(CPACK_GENERATOR TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${packaging}/CPackOptions.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME voxcast-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "remote volume rendering server")
set(CPACK_PACKAGE_CONTACT "The voxcast authors <voxcast@example.org>" CACHE STRING "The .deb's maintainer")
set(CPACK_STRIP_FILES ON)
include(CPack)
