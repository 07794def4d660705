add_library(kr_test_planted STATIC planted.c)
target_link_libraries(kr_test_planted PUBLIC kr_test_support kr_race)
kr_embed(kr_test_planted planted.cl)

add_executable(kernelrace_planted main.c)
target_link_libraries(kernelrace_planted PRIVATE kr_cli kr_test_planted)
