#pragma once

#include "server/core.h"
#include "server/http.h"
#include "server/web/sign_ins.h"

namespace skep::server::web {

/// The calls under /api/ that the page makes. They are no interface for other programs.
class Api {
 public:
  explicit Api(Core& core) : core_(core), sign_ins_(core) {}

  /// Throws a Refusal or an Error.
  HttpResponse answer(const HttpRequest& request);

 private:
  Core& core_;
  SignIns sign_ins_;
};

}  // namespace skep::server::web
