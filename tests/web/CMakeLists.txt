skep_python_test(web test_http.py)
