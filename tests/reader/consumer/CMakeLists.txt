# A project of a user's, which the tests build against a prefix.
cmake_minimum_required(VERSION 3.10)
project(consumer LANGUAGES C)

find_package(gpustamp 0.1 REQUIRED)
find_package(gpustamp REQUIRED)

add_executable(read-trace read_trace.c)
target_link_libraries(read-trace PRIVATE gpustamp::trace)
add_executable(marks markers_alone.c)
target_link_libraries(marks PRIVATE gpustamp::markers)
