find_library(LAVAPIPE vulkan_lvp)
find_library(REAL_EGL libEGL.so.1)
find_file(MESA_EGL 50_mesa.json PATH_SUFFIXES share/glvnd/egl_vendor.d)
find_file(VULKAN_VALIDATION VkLayer_khronos_validation.json PATH_SUFFIXES share/vulkan/explicit_layer.d)
get_target_property(back_ends kr_backend INTERFACE_COMPILE_DEFINITIONS)
if(NOT (LAVAPIPE AND REAL_EGL AND MESA_EGL AND VULKAN_VALIDATION
        AND "KR_HAVE_VULKAN" IN_LIST back_ends AND "KR_HAVE_OPENGL" IN_LIST back_ends))
  message(STATUS "Leaving out the tests of other cards: they need Mesa and vulkan-validationlayers")
  return()
endif()

add_library(card_double SHARED double.c double_opengl.c double_vulkan.c)
target_include_directories(card_double PRIVATE ..)
target_include_directories(card_double SYSTEM PRIVATE ${VULKAN_HEADERS} ${EGL_HEADERS} ${GL_HEADERS})
target_compile_definitions(card_double PRIVATE KR_LAVAPIPE="${LAVAPIPE}" KR_REAL_EGL="${REAL_EGL}")
target_link_libraries(card_double PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(card_double PROPERTIES OUTPUT_NAME EGL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY double)

set(folder ${CMAKE_CURRENT_BINARY_DIR}/double)
file(GENERATE OUTPUT ${folder}/driver.json CONTENT "{\"file_format_version\": \"1.0.0\",
  \"ICD\": {\"api_version\": \"1.1.0\", \"library_path\": \"${folder}/libEGL.so.1\"}}\n")

kr_add_test(back_ends lanes kr_race kr_test_lanes kr_volk card_double)
if("KR_HAVE_OPENCL" IN_LIST back_ends)
  target_include_directories(test_cards_back_ends SYSTEM PRIVATE ${OPENCL_HEADERS})
endif()
kr_add_test(commands lanes kr_test_program)
add_dependencies(test_cards_commands card_double)
set_property(TEST cards_back_ends cards_commands APPEND PROPERTY ENVIRONMENT KERNELRACE_VALIDATE=1
  LD_LIBRARY_PATH=${folder} __EGL_VENDOR_LIBRARY_FILENAMES=${MESA_EGL}
  VK_ICD_FILENAMES=${folder}/driver.json VK_DRIVER_FILES=${folder}/driver.json
  CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=/dev/null)
