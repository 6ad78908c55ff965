# What scripts/test unpacks of piglit. The copy moves with the build tree.
if(EXISTS ${PROJECT_SOURCE_DIR}/build-piglit/bin)
  file(COPY ${PROJECT_SOURCE_DIR}/build-piglit/ DESTINATION ${GPUSTAMP_TEST_DIR}/piglit)
endif()
