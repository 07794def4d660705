cmake_minimum_required(VERSION 3.18)
# C++ is enabled only to link glslang.
project(kernelrace VERSION 0.1.0 LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests and the benchmarks" ON)
option(KR_WERROR "Treat warnings as errors" OFF)
option(KR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
if(KR_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -O1 -g1)
  add_link_options(-fsanitize=address,undefined)
  if(CMAKE_C_COMPILER_ID MATCHES Clang)
    # Unlike GCC, it takes NULL + 0, the end of every empty list here, for an overflow. And it warns
    # of each loop that the sanitizers keep it from vectorising.
    add_compile_options(-fno-sanitize=pointer-overflow -Wno-pass-failed)
  endif()
endif()

include(cmake/modules.cmake)
include(cmake/install.cmake)

# A folder may include only the folders before it.
foreach(folder base formats lang plan backend workloads job results race tune split analysis
    report cluster cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/src/${folder}/CMakeLists.txt)
    add_subdirectory(src/${folder})
  endif()
endforeach()

add_subdirectory(packaging)

if(NOT BUILD_TESTING)
  return()
endif()

add_subdirectory(bench)

find_library(CMOCKA_LIBRARY cmocka)
if(CMOCKA_LIBRARY)
  enable_testing()
  add_subdirectory(tests)
else()
  message(STATUS "Leaving out the tests: install libcmocka-dev")
endif()
