# What `cmake --install` puts where. Each program is a component, and so a .deb, of its own name.
include(GNUInstallDirs)

# A program writes its man page and completions as soon as it is linked, so that no build of it
# lacks them. Further arguments go to install().
function(kr_install_program name)
  set(component COMPONENT ${name} ${ARGN})
  install(TARGETS ${name} ${component})
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "Leaving out the man page and completions of ${name}, which cannot run here")
    return()
  endif()

  set(kinds man bash zsh)
  set(files ${name}.1 ${name} _${name})
  set(folders ${CMAKE_INSTALL_MANDIR}/man1 ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
    ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
  set(manual ${PROJECT_BINARY_DIR}/manual)
  foreach(kind file folder IN ZIP_LISTS kinds files folders)
    add_custom_command(TARGET ${name} POST_BUILD
      COMMAND ${CMAKE_COMMAND} -E make_directory ${manual}
      COMMAND ${name} --generate ${kind} > ${manual}/${file}
      VERBATIM)
    install(FILES ${manual}/${file} DESTINATION ${folder} ${component})
  endforeach()
endfunction()

# These keep their places beside each other, so that the links between them hold.
install(FILES README.md LICENSE NOTICE TYPE DOC COMPONENT kernelrace)
install(DIRECTORY docs examples TYPE DOC COMPONENT kernelrace)
foreach(file packaging/Apache-2.0.txt src/analysis/advise/facts.json)
  get_filename_component(folder ${file} DIRECTORY)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder} COMPONENT kernelrace)
endforeach()
