find_package(Threads REQUIRED)
kr_add_module(base m Threads::Threads ${CMAKE_DL_LIBS})
