include_guard(GLOBAL)

# skep_thrift(NAME IDL [SERVICES services...])
# The static library skep_NAME, generated from an IDL file in the current folder. The headers of
# src/a/b/x.thrift are included as <a/b/x_types.h> and <a/b/SERVICE.h>. The IDL has no constants.
#
# The code has no comparison or printing. An IDL needs no service either, whose code is several
# times that of its structs: wire/rpc.h sends and receives calls.
function(skep_thrift name idl)
  cmake_parse_arguments(arg "" "" "SERVICES" ${ARGN})
  find_package(Thrift REQUIRED)
  cmake_path(GET idl STEM stem)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/generated)
  set(sources ${stem}_types ${arg_SERVICES})
  list(TRANSFORM sources PREPEND ${root}/${folder}/)
  list(TRANSFORM sources APPEND .h OUTPUT_VARIABLE headers)
  list(TRANSFORM sources APPEND .cpp)

  file(MAKE_DIRECTORY ${root}/${folder})
  add_custom_command(OUTPUT ${sources} ${headers} DEPENDS ${idl}
    COMMAND ${THRIFT_COMPILER} -out ${root}/${folder}
            --gen cpp:no_skeleton,no_default_operators,no_ostream_operators,moveable_types
            ${CMAKE_CURRENT_SOURCE_DIR}/${idl})
  add_custom_target(${name}_sources DEPENDS ${sources} ${headers})
  add_dependencies(generated ${name}_sources)

  add_library(skep_${name} STATIC ${sources})
  add_dependencies(skep_${name} ${name}_sources)
  target_compile_options(skep_${name} PRIVATE -w)
  target_include_directories(skep_${name} SYSTEM PUBLIC ${root})
  target_link_libraries(skep_${name} PUBLIC thrift::thrift)
endfunction()
