skep_python_test(install test_install.py LABELS integration)
