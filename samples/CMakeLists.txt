include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)
