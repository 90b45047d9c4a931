include_guard(GLOBAL)

# skep_jar(NAME SOURCES folder POM file)
# The target skep_NAME_jar: lib/skep-NAME.jar, from every .java file under the folder. They are
# compiled for Java 8 against the POM's dependencies, which are not packed with them.
function(skep_jar name)
  cmake_parse_arguments(arg "" "SOURCES;POM" "" ${ARGN})
  cmake_path(ABSOLUTE_PATH arg_POM)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_SOURCES}/*.java)
  set(jar ${PROJECT_BINARY_DIR}/lib/skep-${name}.jar)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BuildJar.cmake)
  add_custom_command(OUTPUT ${jar}
    COMMAND ${CMAKE_COMMAND} -Djar=${jar} "-Dsources=${sources}" -Dpom=${arg_POM}
            -Dclasses=${CMAKE_CURRENT_BINARY_DIR}/${name}-classes -P ${script}
    DEPENDS ${sources} ${arg_POM} ${script}
    COMMENT "Compiling skep-${name}.jar" VERBATIM)
  add_custom_target(skep_${name}_jar ALL DEPENDS ${jar})
endfunction()
