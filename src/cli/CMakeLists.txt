kr_add_module(cli kr_job kr_split kr_analysis kr_report)
kr_add_sources(kr_cli manual)
kr_embed(kr_cli manual/page.man manual/offer.sh manual/completion.bash manual/completion.zsh)

add_custom_target(programs)

function(kr_add_program name folder)
  add_executable(${name})
  kr_add_sources(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  target_link_libraries(${name} PRIVATE kr_cli ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}$<0:>)
  kr_strict_warnings(${name})
  add_dependencies(programs ${name})
endfunction()

kr_add_program(kernelrace main)
kr_install_program(kernelrace)
if(TARGET kr_cluster)
  kr_add_program(kernelrace-mpi mpi kr_cluster)
  kr_install_program(kernelrace-mpi OPTIONAL) # `./dev run` does not build it
endif()
