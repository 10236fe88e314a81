#pragma once

#include <kufunc/math/detail/loop_lists.hpp>
#include <kufunc/math/detail/product_fold.hpp>
#include <kufunc/math/detail/vectorised.hpp>
#include <kufunc/math/op/arithmetic.hpp>
#include <kufunc/math/op/bitwise.hpp>
#include <kufunc/math/op/comparison.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <span>
#include <string_view>

namespace kufunc::detail {

/// Named for the linker's message to a program that lacks that target.
std::span<const ErasedLoop> loops_from_kufunc_builtins(std::string_view name, bool on_host);
std::span<const MethodLoop> methods_from_kufunc_builtins(std::string_view name, bool on_host);

template <class Op, Rule special>
struct BuiltinFunctor;

template <class Op>
struct BuiltinTraits : UfuncTraits {};
template <>
struct BuiltinTraits<op::minimum> : UfuncTraits {
  using WithoutNan = BuiltinFunctor<op::fmin, Rule::none>;
};
template <>
struct BuiltinTraits<op::maximum> : UfuncTraits {
  using WithoutNan = BuiltinFunctor<op::fmax, Rule::none>;
};

template <class Op, Rule special>
struct BuiltinFunctor : decltype(fastest_form(Op{})), BuiltinTraits<Op> {
  static constexpr Rule rule = special;
  static constexpr bool is_builtin = true;
  /// Nothing that follows can be merged with these.
  static constexpr bool ends_rounded =
      std::same_as<Op, op::add> || std::same_as<Op, op::subtract> || std::same_as<Op, op::multiply>;
  static constexpr bool is_common_arithmetic =
      std::same_as<Op, op::add> || std::same_as<Op, op::subtract> ||
      std::same_as<Op, op::multiply> || std::same_as<Op, op::divide>;
  static constexpr bool is_costly = requires { Op::is_costly; };
  static constexpr bool is_addition = std::same_as<Op, op::add>;
  static constexpr bool is_subtraction = std::same_as<Op, op::subtract>;
  static constexpr bool is_extremum =
      std::same_as<Op, op::minimum> || std::same_as<Op, op::maximum>;
  static constexpr bool sums_halves_in_float = true;
  static constexpr bool wraps_identity = std::same_as<Op, op::bitwise_and>;

  template <class T>
    requires(std::same_as<Op, op::multiply> && (Real<Widened<T>> || Complex<T>))
  using OwnFold = ProductFold<Widened<T>>;

  static std::span<const ErasedLoop> library_loops(std::string_view name, bool on_host) {
    return loops_from_kufunc_builtins(name, on_host);
  }
  static std::span<const MethodLoop> library_methods(std::string_view name, bool on_host) {
    return methods_from_kufunc_builtins(name, on_host);
  }
};

template <class Op, class Loops, Rule rule = Rule::none, class ReductionTraits = Ordered>
constexpr auto builtin(std::string_view name, ReductionTraits assumed = {}) {
  return Ufunc<BuiltinFunctor<Op, rule>, InLibrary<Loops>, ReductionTraits>(Name(name), {},
                                                                            assumed);
}

template <class T>
constexpr WithIdentity<T> identity(T value) {
  return {{}, value};
}

}  // namespace kufunc::detail
