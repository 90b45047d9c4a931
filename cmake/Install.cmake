# The target package_contents: the program and all that lies beside it in lib/, which is what
# scripts/package.py gathers. Include it after every layer has been added.
add_custom_target(package_contents)
add_dependencies(package_contents skep)

function(skep_add_package_contents folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL MODULE_LIBRARY OR target MATCHES "_jar$")
      add_dependencies(package_contents ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child ${children})
    skep_add_package_contents(${child})
  endforeach()
endfunction()
skep_add_package_contents(${PROJECT_SOURCE_DIR})
