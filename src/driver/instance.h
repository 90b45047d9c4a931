#pragma once

#include <string>

#include "common/identity.h"
#include "engine/engine.h"

namespace skep::driver {

/// What the sessions of one process share. Nothing is opened until a statement needs it.
struct Instance {
  explicit Instance(std::string home_folder);

  std::string home;  // The local folder of the metastore and, by default, of the warehouse.
  engine::Engine engine;
};

/// SKEP_HOME, else `skep` in the user's XDG data folder.
std::string default_home();

using skep::default_user;

}  // namespace skep::driver
