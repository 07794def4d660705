kr_add_module(workloads kr_backend kr_formats)

# A workload is a folder NAME with NAME.cl, its C files, and an openmp.c for the builds below.
foreach(workload nbody stream)
  file(GLOB sources CONFIGURE_DEPENDS ${workload}/*.c)
  list(FILTER sources EXCLUDE REGEX "/openmp\\.c$")
  target_sources(kr_workloads PRIVATE ${sources})
  kr_embed(kr_workloads ${workload}/${workload}.cl)
  list(APPEND simd_sources ${workload}/openmp.c)
endforeach()

# Builds every openmp.c in both precisions for one instruction set (see simd.h). Further arguments
# are its compiler options.
function(kr_add_simd name vector_bytes)
  foreach(precision float double)
    set(target kr_workloads_${name}_${precision})
    add_library(${target} OBJECT ${simd_sources})
    target_link_libraries(${target} PRIVATE kr_backend)
    target_compile_definitions(${target} PRIVATE VECTOR_BYTES=${vector_bytes}
      DOUBLE=$<STREQUAL:${precision},double> VARIANT_NAME=${name}_${precision})
    target_compile_options(${target} PRIVATE -fno-math-errno -ffp-contract=fast ${ARGN})
    kr_strict_warnings(${target})
    target_sources(kr_workloads PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

kr_add_simd(portable 16)
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" KR_X86_64)
if(KR_X86_64)
  kr_add_simd(avx2 32 -mavx2 -mfma)
  kr_add_simd(avx512 64 -mavx512f)
endif()
