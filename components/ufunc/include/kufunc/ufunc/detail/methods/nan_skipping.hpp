#pragma once

#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/scalars/nan.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_step.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>

#include <string_view>

// `ku::skip_nan` needs no kernel of its own: a call that has it is rewritten into one without.
namespace kufunc::detail {

template <class T>
struct NanReplaced : UfuncTraits {
  static constexpr bool is_builtin = true;
  static constexpr bool ends_rounded = true;

  T replacement;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(T x) const { return is_nan(x) ? replacement : x; }
};

struct IsSelectedNumber : UfuncTraits {
  static constexpr bool is_builtin = true;

  template <class T, class... Flag>
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(T x, Flag... is_selected) const {
    return (is_selected && ... && !is_nan(x));
  }
};

template <class Mask>
struct MaskFlag : std::type_identity<bool> {};

/// There is at most one mask.
template <class Values, class... Mask>
auto where_numbers(const Values& values, const Mask&... mask) {
  using Loop = LoopTypes<bool(ValueOf<Values>, typename MaskFlag<Mask>::type...)>;
  return where(make_step<Loop, joint_hints<Values, Mask...>>(
      Name::of("skip_nan"), IsSelectedNumber{}, tuple_of(&values, &mask...)));
}

/// A built-in may have a twin that passes over a NaN, as `fmax` is that of `maximum`.
template <class Functor>
concept HasNanSkippingTwin = requires { typename ufunc_traits<Functor>::WithoutNan; };

template <class ReductionTraits>
concept HasNumericIdentity = Builtin<ValueOf<decltype(ReductionTraits::identity)>>;

template <Method method, class Functor, class ReductionTraits, class Values, class... Mask>
consteval bool check_nan_skipping(TypeList<Mask...> /*masks*/) {
  // clang-format off
  KUFUNC_REQUIRE(!(is_any_view<Values> || ... || is_any_view<Mask>), "ku::skip_nan and ku::weights need static types: give an AnyView its type with .as<T, Rank>().")
  KUFUNC_REQUIRE(value_count<Values> == 1 && Builtin<ValueOf<Values>>, "ku::skip_nan and ku::weights take one array of numbers.")
  KUFUNC_REQUIRE(method == Method::reduce || HasNanSkippingTwin<Functor> || HasNumericIdentity<ReductionTraits>, "a scan with ku::skip_nan needs a ufunc that has an identity, or minimum or maximum.")
  return true;
  // clang-format on
}

template <class Args>
auto made_on_every_rank([[maybe_unused]] const Args& args, [[maybe_unused]] std::string_view name,
                        const auto& make) {
  if constexpr (Args::template has<Option::ranks>) {
    return made_or_failed_together(args.template option<Option::ranks>(), name, make);
  } else {
    return make();
  }
}

/// Returns `run(functor, arguments)` for a call that gives the same without the option.
template <Method method, class Functor, class ReductionTraits, class Args>
auto skipping_nan(std::string_view name, const Functor& functor,
                  [[maybe_unused]] const ReductionTraits& assumed, const Args& args,
                  const auto& run) {
  using Values = Args::Inputs::template At<0>;
  using T = ValueOf<Values>;
  [[maybe_unused]] const Values& values = args.template input<0>();
  [[maybe_unused]] const auto plain = without<Option::skip_nan>(args);
  if constexpr (!check_nan_skipping<method, Functor, ReductionTraits, Values>(MasksOf<Args>{})) {
    return;
  } else if constexpr (!MayBeNan<T>) {
    return run(functor, plain);
  } else if constexpr (HasNanSkippingTwin<Functor>) {
    return run(typename Functor::WithoutNan{}, plain);
  } else if constexpr (HasNumericIdentity<ReductionTraits>) {
    const auto replaced = made_on_every_rank(args, name, [&] {
      return make_step<LoopTypes<T(T)>, hints_of<Values>>(
          Name::of("skip_nan"), NanReplaced<T>{{}, convert<T>(value_of(assumed.identity))},
          tuple_of(&values));
    });
    return run(functor, with_input(plain, replaced));
  } else {
    const auto numbers = made_on_every_rank(args, name, [&] {
      if constexpr (Args::template has<Option::where>) {
        return where_numbers(values, args.template option<Option::where>()->mask);
      } else {
        return where_numbers(values);
      }
    });
    return run(functor, with_option(without<Option::where>(plain), numbers));
  }
}

}  // namespace kufunc::detail
