#pragma once

#include <kufunc/call/core_sizes.hpp>
#include <kufunc/call/gufunc_options.hpp>
#include <kufunc/engine/slices/core_view.hpp>
#include <kufunc/types/signature.hpp>
#include <kufunc/ufunc/detail/gufunc/gufunc_front_end.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <concepts>
#include <functional>
#include <string_view>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

struct NoSizes {};

/// A signature of nothing but `()` makes an ordinary ufunc, unless it uses what only gufuncs have.
template <class F, class... Loops>
consteval bool is_elementwise(TypeList<Loops...> /*listed*/) {
  return !F::on_teams && F::cores.have_rank(0, F::cores.count, 0) &&
         F::cores.count == F::cores.operand_count() && sizeof...(Loops) > 0 &&
         ((GufuncLoop<Loops>::Updates::size == 0) && ...);
}

template <class Loop, class... Others>
concept SharesGufuncInputs =
    SharesInputs<typename GufuncLoop<Loop>::ForChoice, typename GufuncLoop<Others>::ForChoice...>;

template <class... Added, class... Listed>
Joined<ListIf<!SharesGufuncInputs<Listed, Added...>, Listed>..., TypeList<Added...>> extend_gufunc(
    TypeList<Listed...>);

}  // namespace detail

/// A function of small arrays that applies to stacks of them. Made by `guvectorize` or
/// `team_guvectorize`; hold it as `auto`.
template <class SignatureType, class Functor, class Loops, class Sizes = detail::NoSizes>
class Gufunc {
 public:
  constexpr Gufunc(detail::Name name, Functor functor, Sizes sizes = {})
      : name_(name), functor_(std::move(functor)), sizes_(std::move(sizes)) {
    // Reports a faulty signature or loop where it is written, and not at the first call.
    static_cast<void>(detail::SoundGufunc<SignatureType, Loops>);
  }

  /// `f([exec,] inputs..., options...)`. With `out`, and operands of the loop's types, it returns
  /// nothing and does not fence. The result is as if all inputs were read before any output was
  /// written.
  template <class... Args>
  auto operator()(const Args&... args) const {
    return detail::with_arguments<Loops>(
        [&](const auto& sorted) {
          if constexpr (is_elementwise) {
            return detail::call_elementwise<Loops>(name(), functor_, sorted);
          } else {
            return detail::call_gufunc<SignatureType, Loops>(name(), functor_,
                                                             size_rule(std::cref(sizes_)), sorted);
          }
        },
        args...);
  }

  /// The same inside a kernel, for the built-ins that allow it, by `this_thread` or by all threads
  /// of a team. It needs `out`, aborts on a wrong shape or an overlap, and ends without a barrier.
  template <detail::KernelCaller Caller, class... Args>
    requires(detail::ufunc_traits<Functor>::runs_in_kernel)
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    Functor::template run_in_kernel<SignatureType, Loops>(
        name_.c_str(), detail::sort_arguments<Loops>(caller, args...));
  }

  /// The loop, dtypes and shapes of that call, without running it.
  template <class... Args>
  Resolution resolve(const Args&... args) const {
    return detail::with_arguments<Loops, detail::Use::describe>(
        [&](const auto& sorted) {
          if constexpr (is_elementwise) {
            return detail::resolve_elementwise<Functor, Loops>(name(), sorted);
          } else {
            return detail::resolve_gufunc<SignatureType, Loops, Functor>(
                name(), size_rule(std::cref(sizes_)), sorted);
          }
        },
        args...);
  }

  /// A gufunc with these loops too. Each replaces an earlier one that has the same inputs.
  template <class... Added>
  constexpr auto with_loops() const {
    using Extended = decltype(detail::extend_gufunc<Added...>(Loops{}));
    return Gufunc<SignatureType, Functor, Extended, Sizes>(name_, functor_, sizes_);
  }

  /// A gufunc whose functor also gets, last, an uninitialised row-major array of `T` for each core
  /// in `shapes`, as in `with_scratch<"(n),(n,n)", double>()`.
  template <detail::Text shapes, class T>
  constexpr auto with_scratch() const {
    using Extended = SignatureType::template With<detail::ScratchOf<shapes, T>>;
    return Gufunc<Extended, Functor, Loops, Sizes>(name_, functor_, sizes_);
  }

  /// A gufunc that calls `rule(sizes)` on the host once it has seen the inputs' shapes, to set the
  /// dimensions that only outputs and scratch arrays have. The rule may throw.
  template <class Rule>
  constexpr auto with_sizes(Rule rule) const {
    static_assert(std::invocable<const Rule&, CoreSizes&>,
                  "kufunc: with_sizes needs a function of a ku::CoreSizes&.");
    return Gufunc<SignatureType, Functor, Loops, Rule>(name_, functor_, std::move(rule));
  }

  constexpr std::string_view name() const { return name_.view(); }
  static constexpr std::string_view signature() { return SignatureType::cores.text; }

 private:
  friend detail::UfuncAccess;

  static constexpr bool is_elementwise = detail::is_elementwise<SignatureType>(Loops{});

  template <class Held>
  static detail::SizeRule size_rule([[maybe_unused]] const Held& rule) {
    if constexpr (std::invocable<const Held&, CoreSizes&>) {
      return rule;
    } else {
      return {};
    }
  }

  detail::Name name_;
  Functor functor_;
  Sizes sizes_;
};

namespace detail {

template <class SignatureType, class... Loops, class Functor>
constexpr auto make_gufunc(std::string_view name, const Functor& functor) {
  static_assert(std::is_class_v<Functor>,
                "kufunc: a gufunc is made from a struct or a lambda, since a device cannot call a "
                "function pointer.");
  if constexpr (std::is_class_v<Functor>)
    return Gufunc<SignatureType, Functor, TypeList<Loops...>>(Name(name), functor);
}

}  // namespace detail

/// Makes a gufunc whose functor runs on one thread for each slice. Each loop names the element
/// types, as in `void(float, float, float&)`; list the narrowest first.
template <detail::Text signature, class... Loops, class Functor>
constexpr auto guvectorize(std::string_view name, const Functor& functor) {
  return detail::make_gufunc<detail::SignatureType<signature, false>, Loops...>(name, functor);
}

/// Makes a gufunc that gives each slice a Kokkos team, which is the functor's first argument.
template <detail::Text signature, class... Loops, class Functor>
constexpr auto team_guvectorize(std::string_view name, const Functor& functor) {
  return detail::make_gufunc<detail::SignatureType<signature, true>, Loops...>(name, functor);
}

}  // namespace kufunc
