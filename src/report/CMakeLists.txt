kr_add_module(report kr_results)
