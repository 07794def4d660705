# A test that includes support/lanes.h runs on drivers.
file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(test ${tests})
  string(REGEX REPLACE ".*/test_(.*)\\.c" "\\1" name ${test})
  file(STRINGS ${test} uses_lanes REGEX "support/lanes.h")
  if(uses_lanes)
    kr_add_test(${name} lanes kr_test_lanes)
  else()
    kr_add_test(${name} unit kr_lang)
  endif()
endforeach()

# Its kernels, compiled as host C, read one type as another.
target_compile_options(test_lang_meaning PRIVATE -fno-strict-aliasing -fsigned-char -fwrapv)
