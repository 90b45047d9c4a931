include(${PROJECT_SOURCE_DIR}/cmake/Java.cmake)

skep_library(jvm PUBLIC skep_formats skep_functions)
skep_jar(bridge SOURCES ${PROJECT_SOURCE_DIR}/java/bridge POM ${PROJECT_SOURCE_DIR}/java/bridge/pom.xml)
add_dependencies(skep_jvm skep_bridge_jar)
