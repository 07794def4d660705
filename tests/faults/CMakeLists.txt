get_target_property(back_ends kr_backend INTERFACE_COMPILE_DEFINITIONS)
if(NOT "KR_HAVE_OPENCL" IN_LIST back_ends OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  return()
endif()

add_executable(kernelrace_driven)
kr_add_sources(kernelrace_driven ${CMAKE_CURRENT_SOURCE_DIR}/driven)
kr_add_sources(kernelrace_driven ${PROJECT_SOURCE_DIR}/src/cli/main)
target_include_directories(kernelrace_driven SYSTEM PRIVATE ${OPENCL_HEADERS})
target_link_libraries(kernelrace_driven PRIVATE kr_cli)
foreach(name dlopen dlsym kill poll waitid
    kr_api_enumerate kr_buffer_free kr_clock_seconds kr_kernel_inspect)
  target_link_options(kernelrace_driven PRIVATE LINKER:--wrap=${name})
endforeach()

add_library(kr_test_driving STATIC driving.c)
target_link_libraries(kr_test_driving PUBLIC kr_test_simulation)
target_compile_definitions(kr_test_driving PUBLIC DRIVEN="$<TARGET_FILE:kernelrace_driven>"
  PRIVATE STAND_INS="$<TARGET_FILE_DIR:simulated>:$<TARGET_FILE_DIR:stand_in_cublas>")
add_dependencies(kr_test_driving kernelrace_driven stand_in_cublas stand_in_cusparse)

kr_add_test(calls lanes kr_test_driving)
kr_add_test(machines lanes kr_test_driving)

find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
if(OCLGRIND_DRIVER)
  kr_add_test(oclgrind lanes kr_test_driving)
  target_compile_definitions(test_faults_oclgrind PRIVATE OCLGRIND="${OCLGRIND_DRIVER}")
endif()
