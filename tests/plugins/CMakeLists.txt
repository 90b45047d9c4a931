# Plug-ins are built as users build them: from the copy of the header, with nothing else of Skep's.
function(skep_test_plugin name source standard)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/include)
  set_target_properties(${name} PROPERTIES
    CXX_STANDARD ${standard} LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

skep_test_plugin(zodiac ${PROJECT_SOURCE_DIR}/examples/zodiac/zodiac.cpp 20)
skep_test_plugin(sample sample.cpp 17)
skep_test_plugin(other_version other_version.cpp 17)
# So that the benchmark's stays linted and in step with the header.
skep_test_plugin(twins ${PROJECT_SOURCE_DIR}/bench/scenarios/udf_code/twins.cpp 17)

add_test(NAME plugins COMMAND skep test ${CMAKE_CURRENT_SOURCE_DIR})
add_test(NAME plugins.cluster
         COMMAND skep --hiveconf skep.cluster=processes --hiveconf skep.cluster.force=true
                 test ${CMAKE_CURRENT_SOURCE_DIR}/functions.test)
set_tests_properties(plugins plugins.cluster PROPERTIES
  ENVIRONMENT "BUILT=${CMAKE_CURRENT_BINARY_DIR};MALLOC_PERTURB_=165")
