# What a newcomer meets: the README's commands, the examples, the manual and the packages.
find_program(PYTHON python3)
if(NOT PYTHON AND NOT DEFINED ENV{CI})
  return()
endif()

set(environment KERNELRACE=$<TARGET_FILE:kernelrace> XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/pages BUILD=${PROJECT_BINARY_DIR})
if(TARGET kernelrace-mpi)
  # A lone rank's daemon would outlive it, and could remove the folder that the next rank is making.
  list(APPEND environment KERNELRACE_MPI=$<TARGET_FILE:kernelrace-mpi> OMPI_MCA_ess_singleton_isolated=1)
endif()
foreach(name readme examples links manual packages)
  add_test(NAME install_${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(install_${name} PROPERTIES LABELS lanes TIMEOUT 600
    ENVIRONMENT "${environment};OMPI_MCA_orte_tmpdir_base=${CMAKE_CURRENT_BINARY_DIR}/${name}")
endforeach()
