kr_add_test(meaning lanes kr_test_lanes)
# Its kernels, compiled as host C, read one type as another.
target_compile_options(test_lang_meaning PRIVATE -fno-strict-aliasing -fsigned-char -fwrapv)

kr_add_test(preprocess unit kr_lang)
kr_add_test(translate unit kr_lang)
kr_add_test(faults unit kr_lang)
