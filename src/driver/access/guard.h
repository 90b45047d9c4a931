#pragma once

#include "driver/session.h"

namespace skep::driver::access {

class Guard {
 public:
  explicit Guard(Session& /*session*/) {}
};

}  // namespace skep::driver::access
