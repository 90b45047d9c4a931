include(${PROJECT_SOURCE_DIR}/cmake/Web.cmake)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(skep_services PRIVATE ${sources})
target_link_libraries(skep_services PRIVATE nlohmann_json::nlohmann_json)
skep_embed_web(skep_services)
