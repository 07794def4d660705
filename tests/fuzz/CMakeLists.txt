# Every build compiles the targets, so that the linters see them. Only the sanitizers' build, and
# only with libFuzzer, makes programs of them.
if(KR_SANITIZE)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LINK_OPTIONS -fsanitize=fuzzer)
  check_c_source_compiles("int LLVMFuzzerTestOneInput(void) { return 0; }" KR_HAVE_LIBFUZZER)
endif()

add_library(kr_fuzz_harness OBJECT harness.c)
target_include_directories(kr_fuzz_harness PUBLIC ..)
target_link_libraries(kr_fuzz_harness PUBLIC kr_base)
target_compile_definitions(kr_fuzz_harness PRIVATE ROOT="${PROJECT_SOURCE_DIR}")
kr_strict_warnings(kr_fuzz_harness)

add_library(kr_fuzz_splice OBJECT splice.c)
target_link_libraries(kr_fuzz_splice PRIVATE kr_fuzz_harness)
kr_strict_warnings(kr_fuzz_splice)

# Counters alone: tracing comparisons as well would slow the unit tests, which share this code.
if(KR_HAVE_LIBFUZZER)
  add_custom_target(fuzzers)
  add_dependencies(unit_tests fuzzers)
  set(counters sanitize-coverage=inline-8bit-counters,pc-table)
  foreach(module base formats lang plan backend job results tune analysis report)
    target_compile_options(kr_${module} PRIVATE -f${counters})
  endforeach()
  # Its tables hash addresses and paths, which would send each run of a test another way.
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/lang/map.c TARGET_DIRECTORY kr_lang
    PROPERTIES COMPILE_OPTIONS -fno-${counters})
endif()

# Makes fuzz_NAME, a test of RUNS inputs, and NAME.options for `./dev fuzz`. The seeds are those in
# seeds/NAME, and the repository's files that match SEEDS.
function(kr_add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 its "" "RUNS;MOST_BYTES" "LINKS;SEEDS")
  set(target fuzz_${name})
  if(NOT KR_HAVE_LIBFUZZER)
    add_library(${target} OBJECT ${target}.c)
  else()
    add_executable(${target} ${target}.c)
    add_dependencies(fuzzers ${target})
    target_link_options(${target} PRIVATE -fsanitize=fuzzer
      LINKER:--wrap=open,--wrap=stat,--wrap=access,--wrap=realpath,--wrap=kr_host_free_bytes)

    list(TRANSFORM its_SEEDS PREPEND ${PROJECT_SOURCE_DIR}/)
    file(GLOB seeds CONFIGURE_DEPENDS seeds/${name}/* ${its_SEEDS})
    list(JOIN seeds , seeds)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/${name})
    file(WRITE ${stem}.seeds "${seeds}")
    set(options -seed_inputs=@${stem}.seeds -max_len=${its_MOST_BYTES} -artifact_prefix=${stem}-)
    if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
      list(APPEND options -dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict)
    endif()
    list(JOIN options "\n" lines)
    file(WRITE ${stem}.options "${lines}\n")

    # What is learnt from comparisons depends on addresses, and so differs from run to run. The
    # scratch folder's path passes through the readers, so another could lead to other inputs.
    add_test(NAME ${target}
      COMMAND ${target} ${options} -seed=1 -runs=${its_RUNS} -use_cmp=0 -use_memmem=0)
    set_tests_properties(${target} PROPERTIES LABELS unit TIMEOUT 600 ENVIRONMENT TMPDIR=/tmp)
  endif()
  target_link_libraries(${target} PRIVATE kr_fuzz_harness ${its_LINKS})
  kr_strict_warnings(${target})
endfunction()

kr_add_fuzzer(kernel RUNS 1000 MOST_BYTES 8192 LINKS kr_lang kr_fuzz_splice
  SEEDS examples/*.cl examples/*.cu tests/lang/kernels/* tests/backend/*.cl
        tests/backend/sources/*.c[lu] src/workloads/*/*.cl src/workloads/*/*.cu)
kr_add_fuzzer(job RUNS 1500 MOST_BYTES 2048 LINKS kr_job kr_fuzz_splice SEEDS examples/*.job)
kr_add_fuzzer(formula RUNS 100000 MOST_BYTES 1024 LINKS kr_plan)
kr_add_fuzzer(matrix RUNS 4000 MOST_BYTES 2048 LINKS kr_formats SEEDS tests/fuzz/seeds/array/*.npy)
kr_add_fuzzer(array RUNS 12000 MOST_BYTES 2048 LINKS kr_formats SEEDS examples/*.csv)
kr_add_fuzzer(results RUNS 800 MOST_BYTES 32768 LINKS kr_report
  SEEDS examples/results/h200-e*.json tests/pages/*.json tests/results/*.json tests/tune/*.json)
kr_add_fuzzer(ptx RUNS 6000 MOST_BYTES 4096 LINKS kr_backend SEEDS tests/backend/sources/*.ptx)
