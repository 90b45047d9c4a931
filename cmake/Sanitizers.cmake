# When the preset turns a sanitizer on, every program gets the code in tests/sanitizers, and
# SKEP_SANITIZER_LIBRARY is the runtime that another program must preload to open one of our libraries.
add_library(skep_sanitizers OBJECT tests/sanitizers/runtime.cpp tests/sanitizers/duckdb_order.cpp)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=(a|t)(ddress|hread)")
  execute_process(
    COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.${CMAKE_MATCH_1}san-${CMAKE_SYSTEM_PROCESSOR}.so
    OUTPUT_VARIABLE SKEP_SANITIZER_LIBRARY OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  link_libraries(
    "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:skep_sanitizers>>")
endif()
