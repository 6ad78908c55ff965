foreach(file consumer/CMakeLists.txt ../../samples/read_trace.c ../unit/markers_alone.c)
  get_filename_component(name ${file} NAME)
  configure_file(${file} consumer/${name} COPYONLY)
endforeach()

foreach(file docs/trace-format.md core/record.h)
  configure_file(${PROJECT_SOURCE_DIR}/${file} ${GPUSTAMP_TEST_DIR}/data COPYONLY)
endforeach()
