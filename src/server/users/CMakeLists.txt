include(${PROJECT_SOURCE_DIR}/cmake/Modules.cmake)
find_package(OpenSSL REQUIRED)

skep_library(users EXCLUDE /module/ PUBLIC skep_common PRIVATE Threads::Threads)
skep_module(passwords HOST skep_users USES skep_common LIBRARIES OpenSSL::Crypto)
