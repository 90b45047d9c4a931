include(${PROJECT_SOURCE_DIR}/cmake/Java.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_library(ARROW_LIBRARY arrow REQUIRED)

skep_library(cluster EXCLUDE "/module/" PUBLIC skep_engine
                     PRIVATE skep_jvm skep_remote skep_warehouse)
skep_module(arrow_ipc HOST skep_cluster LIBRARIES ${ARROW_LIBRARY})

skep_jar(cluster SOURCES ${PROJECT_SOURCE_DIR}/java/cluster
         POM ${PROJECT_SOURCE_DIR}/java/cluster/pom.xml)
add_dependencies(skep_cluster skep_cluster_jar)
