kr_add_module(job kr_workloads)
