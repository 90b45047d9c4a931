pkg_check_modules(libmariadb REQUIRED IMPORTED_TARGET libmariadb)
skep_module(mysql HOST skep_catalog USES skep_common LIBRARIES PkgConfig::libmariadb)
