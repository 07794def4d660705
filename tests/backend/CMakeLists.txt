get_target_property(back_ends kr_backend INTERFACE_COMPILE_DEFINITIONS)

add_library(kr_test_lent STATIC lent.c)
target_link_libraries(kr_test_lent PUBLIC kr_test_lanes)
kr_embed(kr_test_lent sources/lent.cl sources/lent.cu sources/from_opencl.ptx)

find_program(PTXAS ptxas HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
add_library(kr_test_assembler STATIC assembler.c)
target_link_libraries(kr_test_assembler PUBLIC kr_test_support kr_backend)
target_compile_definitions(kr_test_assembler PRIVATE KR_PTXAS="${PTXAS}")

kr_add_test(ptx unit kr_backend)
kr_add_test(ptx_facts unit kr_backend)
kr_add_test(ptx_portable unit kr_test_lent)
kr_add_test(nvrtc_choice unit kr_backend)
kr_add_test(nvrtc_builds lanes kr_workloads kr_test_assembler)
set_tests_properties(backend_nvrtc_builds PROPERTIES SKIP_RETURN_CODE 77)

kr_add_test(conformance lanes kr_test_lanes)
kr_add_test(math lanes kr_test_lanes)
kr_add_test(inspection lanes kr_test_lanes)
kr_add_test(swaps lanes kr_test_lent)
kr_embed(test_backend_conformance conformance.cl)
kr_embed(test_backend_math math.cl)

# Where Vulkan's validation layers exist, any misuse of Vulkan or OpenGL fails these suites.
find_file(VULKAN_VALIDATION VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
if(VULKAN_VALIDATION)
  set_property(TEST backend_conformance backend_inspection APPEND PROPERTY ENVIRONMENT
    KERNELRACE_VALIDATE=1)
endif()

find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_HEADERS)
  kr_add_test(cuda_declarations unit kr_backend)
  target_include_directories(test_backend_cuda_declarations SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

# The rest make the calls that only a GPU's driver gets, with something else in its place.
if(PTXAS)
  add_library(stand_in_cuda SHARED stand_in_cuda.c stand_in_card.c)
  target_include_directories(stand_in_cuda PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY stand-ins)
  kr_add_test(cuda_loans lanes kr_test_lent kr_test_assembler stand_in_cuda)
  set_tests_properties(backend_cuda_loans PROPERTIES SKIP_RETURN_CODE 77)
endif()

if("KR_HAVE_OPENCL" IN_LIST back_ends)
  kr_add_test(opencl_loans lanes kr_test_lent)
  target_include_directories(test_backend_opencl_loans SYSTEM PRIVATE ${OPENCL_HEADERS})
  set_tests_properties(backend_opencl_loans PROPERTIES SKIP_RETURN_CODE 77)
  kr_add_test(opencl_writes lanes kr_test_lanes)
  target_include_directories(test_backend_opencl_writes SYSTEM PRIVATE ${OPENCL_HEADERS})
endif()

if("KR_HAVE_VULKAN" IN_LIST back_ends)
  kr_add_test(vulkan_stash lanes kr_test_lanes kr_volk)
  if(VULKAN_VALIDATION)
    set_property(TEST backend_vulkan_stash APPEND PROPERTY ENVIRONMENT KERNELRACE_VALIDATE=1)
  endif()
  kr_add_test(vulkan_statistics lanes kr_test_lent kr_volk)
  set_tests_properties(backend_vulkan_statistics PROPERTIES SKIP_RETURN_CODE 77)
endif()
