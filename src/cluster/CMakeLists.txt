include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_library(ARROW_LIBRARY arrow REQUIRED)

skep_library(cluster EXCLUDE "/module/" PUBLIC skep_engine PRIVATE skep_warehouse)
skep_module(arrow_ipc HOST skep_cluster LIBRARIES ${ARROW_LIBRARY})
