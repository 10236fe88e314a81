#pragma once

#include <kufunc/types/casting.hpp>

#include <optional>
#include <span>

// NumPy 2's promotion (NEP 50): values never influence types.
namespace kufunc::detail {

/// What loop resolution knows of an input. A weak one is a plain C++ number, which brings only its
/// kind; its dtype is then the widest of that kind.
struct InputType {
  DType dtype = DType::float64;
  bool weak = false;
};

/// The order in which weak scalars compare kinds: it does not tell the two integer kinds apart.
constexpr Kind weak_kind(DType dtype) {
  return is_integer(dtype) ? Kind::signed_integer : kind_of(dtype);
}

/// Whether a weak scalar can simply take the type `to`.
constexpr bool adopts(DType weak, DType to) {
  return is_builtin(to) && weak_kind(weak) <= weak_kind(to);
}

/// The first dtype to which every input that `counts` casts safely; nothing if none counts.
/// All are taken at once, because promotion is not associative.
template <class Predicate>
constexpr std::optional<DType> promote(std::span<const InputType> inputs, Predicate counts) {
  for (const DType common : all_dtypes) {
    bool any = false;
    bool holds_all = true;
    for (const InputType input : inputs) {
      if (!counts(input)) continue;
      any = true;
      holds_all = holds_all && can_cast(input.dtype, common);
    }
    if (!any) break;
    if (holds_all) return common;
  }
  return std::nullopt;
}

/// The dtype that input `i` stands for: its own if it is strong.
constexpr DType settled_dtype(std::span<const InputType> inputs, std::size_t i) {
  const DType own = inputs[i].dtype;
  if (!inputs[i].weak) return own;
  const auto strong = promote(inputs, [](InputType t) { return !t.weak && is_builtin(t.dtype); });
  if (!strong) return own;
  if (adopts(own, *strong)) return *strong;
  const bool narrow_real = *strong == DType::float16 || *strong == DType::float32;
  return narrow_real ? DType::complex64 : own;
}

/// Whether `rule` lets an input become a loop's type. A weak scalar has no width to lose.
constexpr bool can_pass(InputType input, DType to, Casting rule) {
  if (!input.weak) return can_cast(input.dtype, to, rule);
  return adopts(input.dtype, to) || (rule == Casting::unsafe && is_builtin(to));
}

}  // namespace kufunc::detail
