# The uninstall target, run in the build tree. Only the manifest knows the --prefix of the last install.
set(script "")
if(EXISTS install_manifest.txt)
  file(STRINGS install_manifest.txt script REGEX "/share/gpustamp/uninstall$" ENCODING UTF-8)
endif()
if(NOT script OR NOT EXISTS "$ENV{DESTDIR}${script}")
  message(FATAL_ERROR "No install from this build tree is left. To remove another, run PREFIX/share/gpustamp/uninstall")
endif()
execute_process(COMMAND "$ENV{DESTDIR}${script}" COMMAND_ERROR_IS_FATAL ANY)
