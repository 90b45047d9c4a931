skep_library(client EXCLUDE "/(module|thrift)/" PUBLIC skep_types)
