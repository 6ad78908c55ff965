file(CONFIGURE OUTPUT build.json CONTENT [[{"kind": "@GPUSTAMP_SANITIZE@", "runtime": "@GPUSTAMP_SANITIZER_RUNTIME@"}]])
configure_file(threads.txt threads.txt COPYONLY)

gpustamp_test_program(canary SOURCES canary.c LIBRARIES Threads::Threads)
