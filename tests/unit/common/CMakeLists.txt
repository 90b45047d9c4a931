skep_unit_test(secrets skep_common)
