find_package(PNG REQUIRED)
kr_add_module(formats kr_base PNG::PNG)
