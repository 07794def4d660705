add_library(kr_test_trial STATIC trial.c)
target_link_libraries(kr_test_trial PUBLIC kr_test_support kr_workloads)

foreach(name problem nbody_plan nbody_check nbody_physics stream)
  kr_add_test(${name} unit kr_test_trial)
endforeach()
