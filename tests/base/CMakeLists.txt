kr_add_test(base unit)
kr_add_test(stash unit)
