kr_add_module(base m ${CMAKE_DL_LIBS})
