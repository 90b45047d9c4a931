#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

#include "common/error.h"

namespace skep {

inline std::string error_of(const std::function<void()>& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace skep

#define EXPECT_FAILS(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, error_of([&] { statement; }))
