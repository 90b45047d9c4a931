skep_python_test(jvm.bridge test_bridge.py LABELS integration)
