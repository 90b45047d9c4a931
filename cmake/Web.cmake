include_guard(GLOBAL)

# skep_embed_web(TARGET)
# Bundles the front end in web/, and compiles it into TARGET as server/web/assets.h declares it.
function(skep_embed_web target)
  set(web ${PROJECT_SOURCE_DIR}/web)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/*)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/web_assets.cpp)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/BundleWeb.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -Dweb=${web} -Dbuild=${CMAKE_CURRENT_BINARY_DIR}/web_assets
            -Doutput=${output} -P ${script}
    DEPENDS ${sources} ${script}
    COMMENT "Bundling the web UI" VERBATIM)
  # The rule belongs to this folder, and the target may not.
  add_custom_target(skep_web_assets DEPENDS ${output})
  add_dependencies(${target} skep_web_assets)
  target_sources(${target} PRIVATE ${output})
endfunction()
