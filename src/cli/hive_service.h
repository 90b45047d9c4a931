#pragma once

#include "common/settings.h"
#include "server/options.h"

namespace skep::cli {

/// What `hive --service hiveserver2` or `metastore` serves, by Hive's settings for addresses and
/// ports. Fails on a way of signing in or of encrypting that it would not honour.
void apply_service_settings(std::string_view service, const Settings& settings,
                            server::Options& options);

}  // namespace skep::cli
