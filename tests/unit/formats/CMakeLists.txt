find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)

skep_unit_test(formats skep_formats hwy::hwy nlohmann_json::nlohmann_json)
skep_fuzzer(text skep_formats)
skep_fuzzer(sequence_file skep_formats)
skep_fuzzer(rc_file skep_formats)
skep_fuzzer(avro skep_formats)
