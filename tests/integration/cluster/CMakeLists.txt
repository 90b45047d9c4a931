add_library(loopback_only MODULE loopback_only.cpp)
foreach(cluster spark mapreduce)
  skep_python_test(cluster.${cluster} test_${cluster}.py LABELS integration TIMEOUT 1800)
endforeach()
