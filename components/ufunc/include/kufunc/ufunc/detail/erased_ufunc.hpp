#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/ufunc/detail/entry.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <memory>
#include <span>
#include <type_traits>
#include <utility>

// How an elementwise ufunc becomes an entry of a Registry.
namespace kufunc::detail {

/// A ufunc with its type erased, compiled for one `KernelSpace`.
struct ErasedUfunc {
  ErasedUfunc(std::string_view name, const LoopTable& types, std::span<const ErasedLoop> compiled,
              std::shared_ptr<const void> state);

  Resolution resolve(std::span<const AnyOperand> inputs, const Options& options) const;
  void call(Verb verb, Executor exec, std::span<const AnyOperand> inputs, const Options& options,
            const AllocateResult& allocate) const;

  void call_method(Method method, Executor exec, std::span<const AnyOperand> inputs,
                   const Options& options, const AllocateResult& allocate) const;

  Description description;
  LoopTable table;
  std::span<const ErasedLoop> loops;
  std::shared_ptr<const void> functor;
  std::span<const MethodLoop> methods;  ///< for each loop
  MethodRules method_rules;
  std::shared_ptr<const void> algebra;  ///< holds the identity
};

template <class Space, class Functor, class Listed, class ReductionTraits>
ErasedUfunc erase(const Ufunc<Functor, Listed, ReductionTraits>& ufunc) {
  using Loops = decltype(listed_loops<Functor>(Listed{}));
  static_assert(check_functor<Functor>(typename Loops::All{}));

  ErasedUfunc erased(ufunc.name(), Loops::table(),
                     erased_loops<KernelSpace<Space>, Functor>(ufunc.name(), Listed{}),
                     std::make_shared<const Functor>(UfuncAccess::functor(ufunc)));
  erased.description.reorderable = std::derived_from<ReductionTraits, Reorderable>;
  erased.methods =
      method_loops<KernelSpace<Space>, Functor, std::derived_from<ReductionTraits, Reorderable>>(
          ufunc.name(), Listed{});
  const auto kept = std::make_shared<const ReductionTraits>(UfuncAccess::algebra(ufunc));
  const ReductionTraits& algebra = *kept;
  erased.algebra = kept;
  erased.method_rules = method_rules<Loops, Functor>(algebra);
  if constexpr (requires { AnyOperand(algebra.identity); })
    erased.description.identity = algebra.identity;
  return erased;
}

/// What `Registry::add` calls.
template <class Space, class Functor, class Listed, class ReductionTraits>
AnyUfunc<Space> make_entry(const Ufunc<Functor, Listed, ReductionTraits>& ufunc,
                           std::type_identity<Space> /*space*/) {
  static_assert(Listed::size > 0, "kufunc: a ufunc must list its loops to join a Registry.");
  if constexpr (Listed::size > 0) {
    return entry_for<Space>(erase<Space>(ufunc));
  } else {
    return AnyUfunc<Space>(nullptr);
  }
}

}  // namespace kufunc::detail
