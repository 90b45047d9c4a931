include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(sqlite3 REQUIRED IMPORTED_TARGET sqlite3)

skep_library(catalog EXCLUDE "/catalog/(hive|mysql|postgresql|remote)/"
  PUBLIC skep_types skep_storage
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sqlite3)

add_subdirectory(hive)
add_subdirectory(mysql)
add_subdirectory(postgresql)
add_subdirectory(remote)
