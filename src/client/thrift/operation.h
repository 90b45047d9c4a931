#pragma once

#include "client/thrift/link.h"

namespace skep::client {

/// Takes over an operation that the server has just made, and waits until it has run.
std::unique_ptr<Operation> await_operation(Link& link, const hs2::OperationHandle& handle,
                                           const RunOptions& options);

}  // namespace skep::client
