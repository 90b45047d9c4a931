skep_library(cluster PUBLIC skep_engine PRIVATE skep_warehouse)
