file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  string(REGEX REPLACE "test_(.*)\\.py" "cli.\\1" name ${file})
  skep_python_test(${name} ${file})
endforeach()

set(page ${PROJECT_SOURCE_DIR}/docs/configuration.md)
add_custom_target(settings_docs COMMAND skep settings > ${page})
# If this fails: ./dev build settings_docs
add_test(NAME settings_docs_are_current
         COMMAND sh -c "\"$0\" settings | diff -u \"$1\" -" $<TARGET_FILE:skep> ${page})
