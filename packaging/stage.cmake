# CPack runs this on the files that it has staged, before it packs them.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(follow_debian_policy package)
  set(usr ${CPACK_TEMPORARY_DIRECTORY}/${package}/usr)
  set(doc ${usr}/share/doc/${package})
  if(NOT EXISTS ${usr}/bin/${package})
    message(FATAL_ERROR "${package} is not built: build the target `programs` first")
  endif()

  file(READ ${CMAKE_CURRENT_LIST_DIR}/../LICENSE license)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/../NOTICE notice)
  file(WRITE ${doc}/copyright "${license}\n${notice}\n"
    "On Debian, see /usr/share/common-licenses/Apache-2.0 and /usr/share/common-licenses/GPL-3.\n")

  string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${doc}/changelog "${package} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
  run(gzip -9n ${doc}/changelog)

  if(EXISTS ${usr}/share/man)
    run(gzip -9n ${usr}/share/man/man1/${package}.1)
    file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
  endif()
endfunction()

if(CPACK_GENERATOR STREQUAL DEB)
  foreach(package ${CPACK_COMPONENTS_ALL})
    follow_debian_policy(${package})
  endforeach()
endif()

# Every user may read a package's files, whatever the umask of the one who made it.
run(chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY})
