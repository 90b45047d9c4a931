skep_module(hive_metastore HOST skep_catalog USES skep_storage skep_types skep_common
  LIBRARIES skep_catalog_hive skep_metastore_calls)
