include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_package(httplib REQUIRED)
find_package(mimalloc REQUIRED)
find_package(OpenSSL REQUIRED)

add_subdirectory(users)

# The program holds only the settings and the way into the module.
set(in_program options.cpp settings.cpp)
add_library(skep_server STATIC ${in_program})
skep_defaults(skep_server)
target_link_libraries(skep_server PUBLIC skep_driver skep_users)

skep_module(services HOST skep_server
  USES skep_users skep_driver skep_engine skep_plan skep_formats skep_functions skep_warehouse
       skep_catalog skep_storage skep_sql skep_types skep_common
  LIBRARIES skep_wire skep_hiveserver2_idl httplib::httplib mimalloc OpenSSL::Crypto)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp hiveserver2/*.cpp)
list(REMOVE_ITEM sources ${in_program})
target_sources(skep_services PRIVATE ${sources})

# Each adds its sources and libraries to skep_services.
file(GLOB services CONFIGURE_DEPENDS metastore/CMakeLists.txt web/CMakeLists.txt)
foreach(service ${services})
  cmake_path(GET service PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
