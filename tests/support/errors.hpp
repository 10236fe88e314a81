#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>

/// Checks that an expression throws a `Type` with exactly this message.
#define CHECK_ERROR(Type, message, ...) \
  CHECK_THROWS_MATCHES((__VA_ARGS__), Type, Catch::Matchers::Message(message))
