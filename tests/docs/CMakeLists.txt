skep_python_test(docs test_manual.py)
