kr_add_module(plan kr_base)
