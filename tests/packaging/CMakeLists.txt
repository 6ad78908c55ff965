configure_file(check-routes check-routes COPYONLY)

# The uninstall target removes the build tree's last install, and other suites install too.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR}/tests
               CALL set_tests_properties packaging/test_install PROPERTIES RUN_SERIAL ON)
