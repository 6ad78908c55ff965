# Run by CPack on the staged files, before it packs them.

set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" prefix "${prefix}")
set(documents "${prefix}/share/doc/gpustamp")

# The binaries hold these libraries' code, so their notices go along.
file(WRITE "${documents}/copyright" "gpustamp's own code states no licence.\n\n"
     "Its binaries hold parts of libiberty, libyaml, nanopb, uthash and xxHash, under those projects' terms.\n")
foreach(package libiberty-dev libyaml-dev libnanopb-dev uthash-dev libxxhash-dev)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(READ /usr/share/doc/${package}/copyright notice)
    file(APPEND "${documents}/copyright" "\n======== ${package}\n\n${notice}")
  else()
    message(WARNING "The notice of ${package} is not on this machine; add it before passing the package on")
  endif()
endforeach()

if(CPACK_GENERATOR STREQUAL "DEB")
  set(library "${CPACK_PACKAGING_INSTALL_PREFIX}/lib/libgpustamp.so")
  # These are dpkg's jobs.
  file(REMOVE "${prefix}/share/gpustamp/relocate" "${prefix}/share/gpustamp/uninstall"
       "${prefix}/share/gpustamp/installed-files")
  execute_process(COMMAND gzip --best --no-name "${prefix}/share/man/man1/gpustamp.1" COMMAND_ERROR_IS_FATAL ANY)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/debian/lintian-overrides" "${prefix}/share/lintian/overrides/gpustamp"
                 COPYONLY NO_SOURCE_PERMISSIONS)
else()
  # No loader resolves a path against the .icd file's place. Until `relocate` has run, the library path must find it.
  set(library libgpustamp.so)
  # The notices and the top folder are the tarball's too.
  file(READ "${prefix}/share/gpustamp/installed-files" entries)
  file(WRITE "${prefix}/share/gpustamp/installed-files" "/share/doc/gpustamp/copyright\n${entries}/\n")
endif()
configure_file("${CMAKE_CURRENT_LIST_DIR}/../manifest/gpustamp.icd.in" "${prefix}/share/gpustamp/vendors/gpustamp.icd"
               @ONLY NO_SOURCE_PERMISSIONS)
