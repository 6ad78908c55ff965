add_library(gs_opencl OBJECT
  copies.c icd.c layer.c patch.c vendors.c
  arguments.c device.c driver.c enqueue.c entry.c kernel.c latch.c pending.c program.c queue.c
  hooks_buffer.c hooks_command_buffer.c hooks_event.c hooks_image.c hooks_kernel.c hooks_queue.c
  hooks_svm.c)
# Only OpenCL's headers are used: the library must not bring a loader into the program.
target_include_directories(gs_opencl SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(gs_opencl PUBLIC gs_cl_identify gs_session ${CMAKE_DL_LIBS})
target_link_libraries(gpustamp_library PRIVATE gs_opencl)

# The command line identifies devices too.
add_library(gs_cl_identify STATIC identify.c)
target_include_directories(gs_cl_identify SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(gs_cl_identify PUBLIC gs_sampler_sources)
