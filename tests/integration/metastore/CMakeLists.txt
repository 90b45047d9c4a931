foreach(client calls iceberg java spark trino)
  skep_python_test(metastore.${client} test_${client}.py LABELS integration)
endforeach()
