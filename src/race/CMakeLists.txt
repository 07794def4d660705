kr_add_module(race kr_results kr_workloads)
kr_add_sources(kr_race worker)
kr_embed(kr_race worker/empty.cl)
