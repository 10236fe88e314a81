#pragma once

#include <kufunc/engine/scatter/scatter.hpp>

#include <cstdint>

namespace kufunc::detail {

/// The commonest scatter, of elements or rows by one array of indices, with no mask, and small
/// enough for 32-bit arithmetic. That takes a device a quarter of the instructions.
struct SimpleUpdates {
  /// In elements. An index counts as 32-bit words, of which only the first is read.
  struct Steps {
    int value = 0;
    int index = 0;
    int cell = 0;
  };

  bool applies = false;
  Divider run;
  Steps along;
  Steps across;
  int wrap = 0;
  int stride = 0;

  /// The values, unless there is one for all, have this size.
  static SimpleUpdates of(const Scatter& scatter, std::int64_t value_size);
};

}  // namespace kufunc::detail
