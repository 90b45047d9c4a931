skep_python_test(web.browser test_browser.py LABELS integration)
