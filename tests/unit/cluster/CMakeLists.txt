skep_unit_test(cluster skep_cluster)
