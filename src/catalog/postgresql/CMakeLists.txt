pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq)
skep_module(postgresql HOST skep_catalog USES skep_common LIBRARIES PkgConfig::libpq)
