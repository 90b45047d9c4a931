skep_python_test(odbc test_driver.py)
if(SKEP_SANITIZER_LIBRARY)
  # The driver runs inside Python, which does not free all that it has at exit.
  set_property(TEST odbc APPEND PROPERTY ENVIRONMENT
    LD_PRELOAD=${SKEP_SANITIZER_LIBRARY} LSAN_OPTIONS=detect_leaks=0)
endif()
