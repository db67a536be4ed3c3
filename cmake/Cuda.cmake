# Sets VOXCAST_HAS_CUDA, VOXCAST_CUDA_SUMMARY for --version, and NVJPEG_INCLUDE_DIR and NVJPEG_LIBRARY
# where there is an nvJPEG.
option(VOXCAST_CUDA "Build the CUDA back end if the CUDA Toolkit is installed" ON)
option(VOXCAST_REQUIRE_CUDA "Fail rather than build without CUDA or without nvJPEG" OFF)
set(VOXCAST_HAS_CUDA OFF)
set(VOXCAST_CUDA_SUMMARY none)

function(do_without cause consequence)
  if(VOXCAST_REQUIRE_CUDA)
    message(FATAL_ERROR "voxcast: ${cause}, but VOXCAST_REQUIRE_CUDA is on")
  endif()
  message(STATUS "voxcast: ${cause}; ${consequence}")
endfunction()

if(NOT VOXCAST_CUDA)
  do_without("CUDA is turned off" "building the CPU back end alone")
  return()
endif()

find_program(VOXCAST_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
if(NOT VOXCAST_NVCC)
  do_without("no CUDA Toolkit (nvcc) was found" "building the CPU back end alone")
  return()
endif()

execute_process(COMMAND ${VOXCAST_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
if(NOT nvcc_banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
  do_without("${VOXCAST_NVCC} is older than CUDA 12" "building the CPU back end alone")
  unset(VOXCAST_NVCC CACHE)
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER ${VOXCAST_NVCC} CACHE FILEPATH "The CUDA compiler")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
  # Machine code for Turing to Hopper, and PTX that the driver compiles for whatever is newer.
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 CACHE STRING "GPU architectures")
endif()
enable_language(CUDA)
# For a project that asks for 3.25, Debian 12's CMake fails on a toolkit without nvToolsExt, such as CUDA 13.
set(minimum_version ${CMAKE_MINIMUM_REQUIRED_VERSION})
set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
find_package(CUDAToolkit REQUIRED)
set(CMAKE_MINIMUM_REQUIRED_VERSION ${minimum_version})
set(VOXCAST_HAS_CUDA ON)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set(VOXCAST_CUDA_SUMMARY "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}, architectures ${architectures}")
# Debian 12's CMake is one patch release short of knowing this flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)

# scripts/setup fills .deps/nvjpeg where the toolkit has none.
set(fetched_nvjpeg ${PROJECT_SOURCE_DIR}/.deps/nvjpeg)
find_path(NVJPEG_INCLUDE_DIR nvjpeg.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${fetched_nvjpeg})
find_library(NVJPEG_LIBRARY libnvjpeg.so.${CUDAToolkit_VERSION_MAJOR}
  HINTS ${CUDAToolkit_LIBRARY_DIR} ${fetched_nvjpeg})
if(NOT NVJPEG_INCLUDE_DIR)
  do_without("nvjpeg.h was not found" "the GPU's frames will be encoded by libjpeg-turbo")
endif()
