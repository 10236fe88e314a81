#pragma once

#include <kufunc/backend/constant.hpp>
#include <kufunc/call/options.hpp>
#include <kufunc/core/name.hpp>
#include <kufunc/types/resolution.hpp>
#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_call.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_reduce.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_scan.hpp>
#include <kufunc/ufunc/detail/lazy/lazy_step.hpp>
#include <kufunc/ufunc/detail/methods/method_front_end.hpp>
#include <kufunc/ufunc/detail/methods/outer.hpp>

#include <string_view>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

/// Reports a faulty list of loops where it is written, and not at the first call.
template <class... Loops>
constexpr void check_loops(TypeList<Loops...> /*loops*/) {
  if constexpr (sizeof...(Loops) > 0) static_cast<void>(LoopSet<Loops...>::size);
}

/// A built-in's are known to be right, and checking them all would slow every compilation.
template <class Listed>
constexpr void check_loops(InLibrary<Listed> /*loops*/) {}

/// Lets kufunc's own code, and not users, take a ufunc apart.
struct UfuncAccess {
  KOKKOS_FUNCTION static constexpr const auto& functor(const auto& ufunc) { return ufunc.functor_; }
  KOKKOS_FUNCTION static constexpr const Name& name(const auto& ufunc) { return ufunc.name_; }
  static auto size_rule(const auto& gufunc) { return gufunc.size_rule(gufunc.sizes_); }
  KOKKOS_FUNCTION static constexpr const auto& assumed(const auto& ufunc) { return ufunc.assumed_; }
};

}  // namespace detail

/// A function of scalars that applies to whole arrays. Made by `vectorize`; hold it as `auto`.
template <class Functor, class Loops, class ReductionTraits = detail::Ordered>
class Ufunc {
  /// The library has only ordered kernels for an ordered built-in, so the mark has to go.
  using ReorderableLoops =
      std::conditional_t<std::derived_from<ReductionTraits, detail::Reorderable>, Loops,
                         detail::OutsideLibrary<Loops>>;

 public:
  constexpr Ufunc(detail::Name name, Functor functor, ReductionTraits assumed = {})
      : name_(name), functor_(std::move(functor)), assumed_(std::move(assumed)) {
    detail::check_loops(Loops{});
  }

  /// `f([exec,] inputs..., options...)`. With `out`, it returns nothing and neither allocates nor
  /// fences. The result is as if all inputs were read before any output was written.
  template <class... Args>
  auto operator()(const Args&... args) const {
    return detail::with_arguments<Loops>(
        [&](const auto& sorted) {
          return detail::call_elementwise<Loops>(name(), functor_, sorted);
        },
        args...);
  }

  /// The same inside a kernel, by `this_thread` or by all threads of a team. It needs `out`, aborts
  /// on a wrong shape or an overlap, and ends without a barrier.
  template <detail::KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Caller& caller, const Args&... args) const {
    detail::call_in_kernel<Loops>(name_.c_str(), functor_,
                                  detail::sort_arguments<Loops>(caller, args...));
  }

  /// `lazy(inputs..., options...)` gives the results as an operand that is computed inside the
  /// kernel of the call that uses it. Throws ShapeError if the inputs do not broadcast.
  KUFUNC_TAKES_HOST_LAMBDAS
  template <class... Args>
  KOKKOS_FUNCTION auto lazy(Args&&... args) const {
    if constexpr (detail::check_lazy_arguments<Loops, Args...>()) {
      return detail::lazy_step<Loops>(name_, functor_,
                                      detail::sort_arguments<Loops>(ThisThread{}, args...));
    }
  }

  /// The loop, dtypes and shapes of a call, without running it. Throws what the call would,
  /// and TypeError where the call would not compile for want of a loop.
  template <class... Args>
  Resolution resolve(const Args&... args) const {
    return detail::with_arguments<Loops, detail::Use::describe>(
        [&](const auto& sorted) {
          return detail::resolve_elementwise<Functor, Loops>(name(), sorted);
        },
        args...);
  }

  /// `reduce([exec,] x, options...)` combines the elements along axis 0, or the axes named. Only a
  /// reorderable ufunc does so in parallel, or along several; others fold from the left.
  template <class... Args>
  auto reduce(const Args&... args) const {
    return detail::run_method<detail::Method::reduce, Loops>({name(), ".reduce"}, functor_,
                                                             assumed_, args...);
  }

  /// The same inside a kernel. If `out` has a variable, each of a team's threads gets the result.
  template <detail::KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void reduce(const Caller& caller, const Args&... args) const {
    detail::reduce_in_kernel<Loops>(name_.c_str(), functor_, assumed_,
                                    detail::sort_arguments<Loops>(caller, args...));
  }

  /// `accumulate([exec,] x, options...)` gives every running result along one axis.
  template <class... Args>
  auto accumulate(const Args&... args) const {
    return detail::run_method<detail::Method::accumulate, Loops>({name(), ".accumulate"}, functor_,
                                                                 assumed_, args...);
  }

  /// The same inside a kernel. It needs `out`, which may be the input, and ends without a barrier.
  template <detail::KernelCaller Caller, class... Args>
  KOKKOS_FORCEINLINE_FUNCTION void accumulate(const Caller& caller, const Args&... args) const {
    detail::scan_in_kernel<Loops>(name_.c_str(), functor_, assumed_,
                                  detail::sort_arguments<Loops>(caller, args...));
  }

  /// `reduceat([exec,] x, indices, options...)` reduces from each index up to the next, or to the
  /// end. Where the next is no greater, it gives the one element.
  template <class... Args>
  auto reduceat(const Args&... args) const {
    return detail::run_method<detail::Method::reduceat, Loops>({name(), ".reduceat"}, functor_,
                                                               assumed_, args...);
  }

  /// `at([exec,] target, indices..., values, options...)` applies the ufunc in place. Repeated
  /// indices all apply: in order, unless the ufunc is reorderable or its updates commute.
  template <class... Args>
  auto at(const Args&... args) const {
    return detail::run_method<detail::Method::at, Loops>({name(), ".at"}, functor_, assumed_,
                                                         args...);
  }

  // These keep a container that is the target from becoming const.
  template <detail::ForeignArray A, class... Args>
  auto at(A&& target, const Args&... args) const {
    return at(Kokkos::DefaultExecutionSpace{}, target, args...);
  }
  template <class Space, detail::ForeignArray A, class... Args>
    requires Kokkos::is_execution_space_v<Space>
  auto at(const Space& exec, A&& target, const Args&... args) const {
    return at(exec, detail::AtTarget<std::remove_reference_t<A>>{&target}, args...);
  }

  /// `outer([exec,] a, b, options...)` applies the ufunc to every pair of elements.
  template <class... Args>
  auto outer(const Args&... args) const {
    return detail::with_arguments<Loops>(
        [&](const auto& sorted) { return detail::call_outer<Loops>(name(), functor_, sorted); },
        args...);
  }

  /// A ufunc with these loops too. Each replaces an earlier one that has the same inputs.
  template <class... Added>
  constexpr auto with_loops() const {
    return Ufunc<Functor, detail::Extended<Loops, Added...>, ReductionTraits>(name_, functor_,
                                                                              assumed_);
  }

  /// A ufunc whose reductions may combine elements in any order.
  constexpr auto reorderable() const {
    if constexpr (std::derived_from<ReductionTraits, detail::Reorderable>) {
      return *this;
    } else {
      return Ufunc<Functor, ReorderableLoops, detail::Reorderable>(name_, functor_);
    }
  }

  /// A reorderable ufunc whose reductions start from `identity`.
  template <class T>
  constexpr auto with_identity(const T& identity) const {
    return Ufunc<Functor, ReorderableLoops, detail::WithIdentity<T>>(name_, functor_,
                                                                     {{}, identity});
  }

  constexpr std::string_view name() const { return name_.view(); }

 private:
  friend detail::UfuncAccess;

  detail::Name name_;
  Functor functor_;
  ReductionTraits assumed_;
};

/// Makes a ufunc from a functor. Each loop is a function type, which gives one result by return or
/// several through trailing references; list the narrowest first. With no loops, the functor gets
/// the operands' own types. The name, of at most 63 bytes, appears in errors and profiles.
template <class... Loops, class Functor>
constexpr auto vectorize(std::string_view name, const Functor& functor) {
  static_assert(std::is_class_v<Functor>,
                "kufunc: a ufunc is made from a struct or a lambda, since a device cannot call a "
                "function pointer.");
  if constexpr (std::is_class_v<Functor>) {
    return Ufunc<Functor, detail::TypeList<Loops...>>(detail::Name(name), functor);
  }
}

}  // namespace kufunc
