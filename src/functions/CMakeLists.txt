find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(pugixml REQUIRED)
find_package(simdutf REQUIRED)
find_package(ZLIB REQUIRED)

skep_library(functions PUBLIC skep_types
  PRIVATE ICU::uc OpenSSL::Crypto pugixml::pugixml simdutf::simdutf ZLIB::ZLIB)
set_source_files_properties(context/context_functions.cpp PROPERTIES
  COMPILE_DEFINITIONS SKEP_VERSION="${PROJECT_VERSION}")

# The plug-ins' header, which is also copied beside bin and lib.
target_include_directories(skep_functions PRIVATE ${PROJECT_SOURCE_DIR}/include)
configure_file(${PROJECT_SOURCE_DIR}/include/skep/plugin.h
               ${PROJECT_BINARY_DIR}/include/skep/plugin.h COPYONLY)
