find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(libutf8proc REQUIRED IMPORTED_TARGET libutf8proc)

skep_library(cli EXCLUDE "/(main|allocation)\\.cpp$" PUBLIC skep_driver skep_client skep_server
             PRIVATE CLI11::CLI11 PkgConfig::libedit PkgConfig::libutf8proc pugixml::pugixml
                     nlohmann_json::nlohmann_json)
set_source_files_properties(options.cpp PROPERTIES
  COMPILE_DEFINITIONS SKEP_VERSION="${PROJECT_VERSION}")

find_package(mimalloc REQUIRED)
add_executable(skep main.cpp allocation.cpp)
skep_defaults(skep)
target_link_libraries(skep PRIVATE skep_cli mimalloc)

include(${PROJECT_SOURCE_DIR}/cmake/Install.cmake)
