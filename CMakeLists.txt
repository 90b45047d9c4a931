cmake_minimum_required(VERSION 3.29)
project(skep VERSION 0.2.0 LANGUAGES CXX)

option(SKEP_FUZZ "Build the libFuzzer targets" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

# Generated headers, which clang-tidy needs before anything is compiled.
add_custom_target(generated)

# Bottom layer first: a layer may use only those before it.
set(layers common types sql storage wire catalog warehouse functions formats jvm plan engine cluster
           driver client server odbc cli)
foreach(layer ${layers})
  add_subdirectory(src/${layer})
endforeach()

file(GLOB_RECURSE layered CONFIGURE_DEPENDS src/*.cpp src/*.h)
add_custom_command(OUTPUT layers.checked DEPENDS ${layered} COMMENT "Checking the order of layers"
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_layers.py
          ${PROJECT_SOURCE_DIR}/src ${layers}
  COMMAND ${CMAKE_COMMAND} -E touch layers.checked)
add_custom_target(layers DEPENDS layers.checked)
add_dependencies(skep layers)

enable_testing()
add_subdirectory(tests)
