kr_add_test(base unit)
