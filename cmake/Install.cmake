# Included before every other install rule. Those rules stand beside their targets; Package.cmake holds the last.

set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Uninstalling must leave the folders that were there before, even empty ones such as /usr/local/include.
install(CODE [[
  get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  string(REGEX REPLACE "/$" "" prefix "${prefix}")
  set(root "$ENV{DESTDIR}${prefix}")
  set(folders_before "")
  foreach(folder "" /bin /include /lib /lib/cmake /lib/pkgconfig /share /share/bash-completion
          /share/bash-completion/completions /share/doc /share/man /share/man/man1 /share/vulkan
          /share/vulkan/explicit_layer.d /share/vulkan/implicit_layer.d)
    if(EXISTS "${root}${folder}/")
      list(APPEND folders_before "${folder}/")
    endif()
  endforeach()
]])
