kr_add_test(plan unit kr_plan)
