skep_python_test(oracle.functions test_functions.py LABELS integration)
