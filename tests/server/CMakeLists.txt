skep_python_test(server.serve test_serve.py)
skep_python_test(server.crowd test_crowd.py)
