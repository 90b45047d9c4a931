skep_unit_test(catalog skep_catalog)
target_compile_definitions(catalog_test PRIVATE SKEP_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
