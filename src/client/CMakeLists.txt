include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_package(OpenSSL REQUIRED)

skep_library(client EXCLUDE "/src/client/(module|thrift)/" PUBLIC skep_types)

# The protocol's code, for the program's module and for the ODBC driver.
file(GLOB sources CONFIGURE_DEPENDS thrift/*.cpp)
add_library(skep_client_thrift STATIC ${sources})
skep_defaults(skep_client_thrift)
target_link_libraries(skep_client_thrift PRIVATE skep_wire skep_hiveserver2_idl OpenSSL::Crypto)

skep_module(hs2_client HOST skep_client USES skep_types skep_common LIBRARIES skep_client_thrift)
