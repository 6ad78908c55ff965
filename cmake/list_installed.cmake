# The last step of an install: writes the list that share/gpustamp/uninstall reads. Install.cmake set `prefix`, `root`
# and `folders_before`. Paths are relative to the prefix, so that it can move, and folders end in a slash.

set(list_file /share/gpustamp/installed-files)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${prefix}${list_file}")

# What an earlier install made is still ours, though it is there now.
set(entries "")
if(EXISTS "${root}${list_file}")
  file(STRINGS "${root}${list_file}" entries)
endif()

foreach(path IN LISTS CMAKE_INSTALL_MANIFEST_FILES)
  get_filename_component(path "${path}" ABSOLUTE)
  file(RELATIVE_PATH entry "${prefix}/" "${path}")
  set(entry "/${entry}")
  list(APPEND entries "${entry}")
  while(NOT entry STREQUAL "/")
    string(REGEX REPLACE "[^/]+/?$" "" entry "${entry}")
    list(FIND folders_before "${entry}" index)
    if(index EQUAL -1)
      list(APPEND entries "${entry}")
    endif()
  endwhile()
endforeach()

# Each folder comes after its contents.
list(REMOVE_DUPLICATES entries)
list(SORT entries ORDER DESCENDING)
list(JOIN entries "\n" text)
file(WRITE "${root}${list_file}" "${text}\n")
file(CHMOD "${root}${list_file}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
