#pragma once

#include <string>

namespace skep {

/// HADOOP_USER_NAME, else the name of the process's user.
std::string default_user();

std::string host_name();

/// 24 hexadecimal digits that no other call, anywhere, gives.
std::string unique_id();

}  // namespace skep
