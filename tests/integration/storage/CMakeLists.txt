foreach(system s3 hdfs)
  skep_python_test(storage.${system} test_${system}.py LABELS integration)
endforeach()
