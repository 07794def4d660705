kr_add_test(kernels lanes kr_test_lanes ${CMAKE_DL_LIBS})
target_sources(test_random_kernels PRIVATE
  expressions.c functions.c host.c objects.c program.c statements.c terms.c vectors.c)
target_compile_definitions(test_random_kernels PRIVATE
  C_COMPILER="${CMAKE_C_COMPILER}" CXX_COMPILER="${CMAKE_CXX_COMPILER}")
