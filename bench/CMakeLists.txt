add_executable(bench_ports ports.c)
target_link_libraries(bench_ports PRIVATE kr_job kr_race)
kr_strict_warnings(bench_ports)

add_executable(bench_read_matrix read_matrix.c)
target_link_libraries(bench_read_matrix PRIVATE kr_formats)
kr_strict_warnings(bench_read_matrix)

add_executable(bench_read read.c)
target_link_libraries(bench_read PRIVATE kr_job kr_tune)
kr_strict_warnings(bench_read)

# These two share no code with kernelrace.
find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_executable(bench_fma_peak fma_peak.c)
  target_link_libraries(bench_fma_peak PRIVATE OpenMP::OpenMP_C)
  kr_strict_warnings(bench_fma_peak)
endif()

find_path(OPENCL_HEADERS CL/cl.h)
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
if(OPENCL_HEADERS AND OPENCL_LOADER)
  add_executable(bench_bare_launches bare_launches.c)
  target_include_directories(bench_bare_launches SYSTEM PRIVATE ${OPENCL_HEADERS})
  target_link_libraries(bench_bare_launches PRIVATE ${OPENCL_LOADER})
  kr_strict_warnings(bench_bare_launches)
endif()
