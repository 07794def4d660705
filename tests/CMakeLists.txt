add_compile_options($<$<BOOL:${KR_WERROR}>:-Werror>)

add_custom_target(unit_tests)
add_custom_target(lanes_tests)
if(KR_SANITIZE) # so that this build's compiler sees all of src
  add_dependencies(unit_tests programs)
endif()

add_library(kr_test_support STATIC support/testing.c support/processes.c)
target_include_directories(kr_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(kr_test_support PUBLIC kr_base ${CMOCKA_LIBRARY})

add_library(kr_test_lanes STATIC support/lanes.c)
target_link_libraries(kr_test_lanes PUBLIC kr_test_support kr_backend)

add_library(kr_test_machines STATIC support/machines.c)
target_link_libraries(kr_test_machines PUBLIC kr_test_support kr_race)

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
