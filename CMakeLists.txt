cmake_minimum_required(VERSION 3.29)
project(skep VERSION 0.1.0 LANGUAGES CXX)

option(SKEP_FUZZ "Build the libFuzzer targets" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

# Generated headers, which clang-tidy needs before anything is compiled.
add_custom_target(generated)

# Bottom layer first: a layer may use only those before it.
foreach(layer common types sql storage wire catalog warehouse functions formats jvm plan engine
              cluster driver client server odbc cli)
  add_subdirectory(src/${layer})
endforeach()

enable_testing()
add_subdirectory(tests)
