skep_python_test(pyodbc test_pyodbc.py LABELS integration)
