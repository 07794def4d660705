# CPack runs this on the files that it has staged. It brings those of a .deb to Debian's policy.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

function(compress path)
  execute_process(COMMAND gzip -9n ${path} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(READ ${CMAKE_CURRENT_LIST_DIR}/../LICENSE license)
file(READ ${CMAKE_CURRENT_LIST_DIR}/../NOTICE notice)
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)

foreach(package ${CPACK_COMPONENTS_ALL})
  set(usr ${CPACK_TEMPORARY_DIRECTORY}/${package}/usr)
  set(doc ${usr}/share/doc/${package})
  if(NOT EXISTS ${usr}/bin/${package})
    message(FATAL_ERROR "${package} is not built: build the target `programs` first")
  endif()

  file(WRITE ${doc}/copyright "${license}\n${notice}\n"
    "On Debian, see /usr/share/common-licenses/Apache-2.0 and /usr/share/common-licenses/GPL-3.\n")
  file(WRITE ${doc}/changelog "${package} (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
    "  * Version ${CPACK_PACKAGE_VERSION}.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
  compress(${doc}/changelog)
  if(EXISTS ${usr}/share/man)
    compress(${usr}/share/man/man1/${package}.1)
    file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
  endif()
  execute_process(COMMAND chmod -R u=rwX,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
