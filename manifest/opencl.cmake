# An .icd file must hold an absolute path, so the installed one is written once the prefix is known.
set(library ${PROJECT_BINARY_DIR}/lib/libgpustamp.so)
configure_file(${CMAKE_CURRENT_LIST_DIR}/gpustamp.icd.in
               ${PROJECT_BINARY_DIR}/share/gpustamp/vendors/gpustamp.icd @ONLY)

install(CODE "set(icd_template \"${CMAKE_CURRENT_LIST_DIR}/gpustamp.icd.in\")")
install(CODE [[
  get_filename_component(library "${CMAKE_INSTALL_PREFIX}/lib/libgpustamp.so" ABSOLUTE)
  get_filename_component(icd "${CMAKE_INSTALL_PREFIX}/share/gpustamp/vendors/gpustamp.icd" ABSOLUTE)
  message(STATUS "Installing: $ENV{DESTDIR}${icd}")
  configure_file("${icd_template}" "$ENV{DESTDIR}${icd}" @ONLY NO_SOURCE_PERMISSIONS)
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
]])

configure_file(${CMAKE_CURRENT_LIST_DIR}/relocate ${PROJECT_BINARY_DIR}/share/gpustamp/relocate COPYONLY)
install(PROGRAMS ${CMAKE_CURRENT_LIST_DIR}/relocate DESTINATION share/gpustamp)
