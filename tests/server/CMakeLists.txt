skep_python_test(server.serve test_serve.py)
