find_library(NCURSESW_LIBRARY ncursesw REQUIRED)
add_library(gs_top OBJECT
  display.c follower.c keeper.c live.c meter.c queue.c screen.c snapshot.c tables.c tail.c top.c view.c)
target_compile_definitions(gs_top PRIVATE NCURSES_WIDECHAR=1)
target_link_libraries(gs_top PRIVATE gs_reader ${NCURSESW_LIBRARY})
target_link_libraries(gpustamp PRIVATE gs_top)
