skep_python_test(cluster.stages test_stages.py)
skep_python_test(cluster.tasks test_tasks.py)

# The SQL test files again, with every shuffle forced. Those left out count a table's files.
set(sql ${PROJECT_SOURCE_DIR}/tests/sql)
file(GLOB files CONFIGURE_DEPENDS ${sql}/acid/*.test ${sql}/engine/*.test ${sql}/query/*.test
     ${sql}/functions/*.test ${sql}/types/*.test ${sql}/write/*.test)
list(FILTER files EXCLUDE REGEX "/(acid/layout|acid/modify|write/maintenance)\\.test$")
add_test(NAME cluster.sql
         COMMAND skep --hiveconf skep.cluster=processes --hiveconf skep.cluster.force=true
                 test ${files})
