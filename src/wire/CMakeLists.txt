include(${PROJECT_SOURCE_DIR}/cmake/Thrift.cmake)
find_package(OpenSSL REQUIRED)
find_package(Thrift REQUIRED)

# For modules, which take skep_common from the program. Anything else links skep_common itself.
skep_library(wire EXCLUDE /wire/metastore/ PUBLIC thrift::thrift
                  PRIVATE OpenSSL::SSL Threads::Threads)
skep_thrift(hiveserver2_idl hiveserver2.thrift)
if(SKEP_SANITIZER_LIBRARY)
  # Thrift casts a peer's byte to its enum of types first, and only then refuses an unknown one.
  target_compile_options(skep_wire PUBLIC -fno-sanitize=enum)
  target_compile_options(skep_hiveserver2_idl PRIVATE -fno-sanitize=enum)
endif()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
