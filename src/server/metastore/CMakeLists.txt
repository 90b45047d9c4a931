file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(skep_services PRIVATE ${sources})
target_link_libraries(skep_services PRIVATE skep_catalog_hive skep_metastore_calls)
