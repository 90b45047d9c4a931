pkg_check_modules(odbcinst REQUIRED IMPORTED_TARGET odbcinst)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(skepodbc MODULE ${sources})
skep_defaults(skepodbc)
set_target_properties(skepodbc PROPERTIES DEFINE_SYMBOL ""
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_source_files_properties(info.cpp PROPERTIES COMPILE_DEFINITIONS SKEP_VERSION="${PROJECT_VERSION}")
# By its file, since linking the target brings what a program needs to host modules.
add_dependencies(skepodbc skep_client)
target_link_libraries(skepodbc PRIVATE skep_client_thrift $<TARGET_FILE:skep_client> skep_types
                                       PkgConfig::odbcinst)
target_link_options(skepodbc PRIVATE LINKER:--no-undefined LINKER:--gc-sections LINKER:-Bsymbolic
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(SKEP_SANITIZER_LIBRARY)
  target_link_options(skepodbc PRIVATE -shared-libsan)
endif()
