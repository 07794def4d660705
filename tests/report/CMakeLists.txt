kr_add_test(verdicts unit kr_report kr_test_machines)
