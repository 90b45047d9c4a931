# Run by skep_jar: compiles `sources` into the folder `classes`, and packs that as `jar`.
cmake_minimum_required(VERSION 3.29)
set(scripts ${CMAKE_CURRENT_LIST_DIR}/../scripts)

if(NOT DEFINED ENV{SKEP_CACHE})
  set(ENV{SKEP_CACHE} $ENV{HOME}/.cache/skep)
endif()
file(SHA256 ${pom} digest)
string(SUBSTRING ${digest} 0 12 digest)
set(api $ENV{SKEP_CACHE}/api-${digest})

file(LOCK ${api}.lock)
if(NOT EXISTS ${api}/.complete)
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${scripts}/maven -q -f ${pom} -DoutputDirectory=${api}
            org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies)
  file(TOUCH ${api}/.complete)
endif()
file(LOCK ${api}.lock RELEASE)

file(GLOB class_path ${api}/*.jar)
list(JOIN class_path : class_path)
file(REMOVE_RECURSE ${classes})
file(MAKE_DIRECTORY ${classes})
# The three warnings left out are about Java 8's age and the insides of other projects' jars.
execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND ${scripts}/with-java javac -J-XX:TieredStopAtLevel=1 --release 8 -encoding UTF-8
          -proc:none -Xlint:all,-options,-path,-classfile -Werror -cp "${class_path}"
          -d ${classes} ${sources})

file(GLOB packages RELATIVE ${classes} ${classes}/*)
cmake_path(GET jar PARENT_PATH folder)
file(MAKE_DIRECTORY ${folder})
execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${classes}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${jar} --format=zip ${packages})
