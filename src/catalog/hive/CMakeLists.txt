# For modules, which take the layers below from the program.
skep_library(catalog_hive PUBLIC skep_metastore_idl)
