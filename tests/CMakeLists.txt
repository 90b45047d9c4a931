find_package(GTest REQUIRED)

# skep_python_test(NAME FILE [properties...]): a unittest file that drives the program.
function(skep_python_test name file)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ${ARGN}
    ENVIRONMENT "SKEP=$<TARGET_FILE:skep>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
