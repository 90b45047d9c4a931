find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

skep_library(driver PUBLIC skep_cluster skep_jvm skep_warehouse
                    PRIVATE skep_remote ICU::uc nlohmann_json::nlohmann_json
                            pugixml::pugixml Threads::Threads)
