foreach(backend databases hive)
  skep_python_test(catalog.${backend} test_${backend}.py LABELS integration)
endforeach()
