kr_add_test(plan unit kr_plan)
kr_add_test(formula unit kr_plan)
