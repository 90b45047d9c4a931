include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_library(ORC_LIBRARY orc REQUIRED)

skep_module(orc HOST skep_formats USES skep_common skep_types LIBRARIES ${ORC_LIBRARY})
set_source_files_properties(writer.cpp TARGET_DIRECTORY skep_formats PROPERTIES
  COMPILE_DEFINITIONS SKEP_VERSION="${PROJECT_VERSION}")
