models:
  - name: appended
    columns:
      - name: id
        data_tests: [unique, not_null]
