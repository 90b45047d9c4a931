skep_python_test(odbc test_driver.py)
