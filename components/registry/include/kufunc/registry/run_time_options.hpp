#pragma once

#include <kufunc/registry/any_operand.hpp>
#include <kufunc/types/casting.hpp>
#include <kufunc/types/ranks.hpp>

#include <optional>
#include <vector>

namespace kufunc {

/// A call's options as values, as in `{.out = {result}, .casting = Casting::unsafe}`.
struct Options {
  std::vector<AnyOperand> out{};
  std::optional<AnyOperand> where{};
  std::optional<DType> dtype{};
  Casting casting = Casting::same_kind;
  bool no_copy = false;
  bool unchecked = false;
  std::optional<Shape> axis{};
  std::optional<std::vector<Shape>> axes{};
  bool keepdims = false;
  bool all_axes = false;
  std::optional<AnyOperand> initial{};
  bool include_initial = false;
  bool reproducible = false;
  std::optional<Ranks> over{};
  bool skip_nan = false;
  std::optional<AnyOperand> weights{};
  std::optional<double> ddof{};
  bool descending = false;
  bool side_right = false;
  bool upper = false;
};

}  // namespace kufunc
