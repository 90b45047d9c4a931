foreach(name acid archives hive_reads java_writes)
  skep_python_test(interop.${name} test_${name}.py LABELS integration)
endforeach()
