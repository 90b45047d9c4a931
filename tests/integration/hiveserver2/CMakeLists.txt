foreach(clients java python)
  skep_python_test(hiveserver2.${clients} test_${clients}_clients.py LABELS integration)
endforeach()
