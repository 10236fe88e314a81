#pragma once

/// In a consteval check: fails with one plain sentence, and returns false so that the caller can
/// stop before the compiler adds errors of its own.
#define KUFUNC_REQUIRE(condition, sentence)        \
  if constexpr (!(condition)) {                    \
    static_assert(condition, "kufunc: " sentence); \
    return false;                                  \
  } else
