include(${PROJECT_SOURCE_DIR}/cmake/Shaders.cmake)

add_library(gs_doctor OBJECT
  devices.c doctor.c finding.c linkage.c probe.c routes.c system.c trial.c trial_opencl.c trial_vulkan.c vendors.c
  ../nothing_captured.c)
gpustamp_shaders(gs_doctor trial.comp)
target_compile_definitions(gs_doctor PRIVATE GS_VERSION="${PROJECT_VERSION}")
# Only the APIs' headers are used: the command line must start where the loaders are missing.
target_include_directories(gs_doctor SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(gs_doctor PRIVATE gs_core Vulkan::Headers)
