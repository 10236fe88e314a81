#pragma once

#include <kufunc/registry/detail/entry.hpp>
#include <kufunc/ufunc/guvectorize.hpp>
#include <kufunc/ufunc/vectorize.hpp>

#include <memory>

// Compiles all the loops of a ufunc or gufunc for one execution space, as an entry of a Registry.
namespace kufunc::detail {

template <class Space, class Functor, class Listed, class ReductionTraits>
RegistryEntry erase(const Ufunc<Functor, Listed, ReductionTraits>& ufunc) {
  using Loops = decltype(listed_loops<Functor>(Listed{}));
  static_assert(check_functor<Functor>(typename Loops::All{}));
  constexpr bool is_reorderable = std::derived_from<ReductionTraits, Reorderable>;

  RegistryEntry entry(ufunc.name(), Loops::table(),
                      std::make_shared<const Functor>(UfuncAccess::functor(ufunc)));
  entry.loops = erased_loops<KernelSpace<Space>, Functor>(ufunc.name(), Listed{});
  entry.methods = method_loops<KernelSpace<Space>, Functor, is_reorderable>(ufunc.name(), Listed{});
  const auto assumed = std::make_shared<const ReductionTraits>(UfuncAccess::assumed(ufunc));
  entry.identity_owner = assumed;
  entry.method_rules = method_rules<Loops, Functor>(*assumed);
  if constexpr (requires { AnyOperand(assumed->identity); }) entry.identity = assumed->identity;
  return entry;
}

template <class Space, class Parsed, class Functor, class Listed, class Sizes>
RegistryEntry erase(const Gufunc<Parsed, Functor, Listed, Sizes>& gufunc) {
  const Functor& functor = UfuncAccess::functor(gufunc);
  if constexpr (is_elementwise<Parsed>(Listed{})) {
    return erase<Space>(Ufunc<Functor, Listed>(Name(gufunc.name()), functor));
  } else {
    using Loops = decltype(gufunc_loops<Parsed, Functor>(Listed{}));
    RegistryEntry entry(gufunc.name(), Loops::rules(UfuncAccess::size_rule(gufunc)),
                        std::make_shared<const Functor>(functor));
    entry.slices =
        slice_launches<SliceSpace<Parsed, Space>, Parsed, Functor>(gufunc.name(), Listed{});
    return entry;
  }
}

template <class Functor, class Listed, class ReductionTraits>
consteval bool lists_loops(const Ufunc<Functor, Listed, ReductionTraits>* /*ufunc*/) {
  KUFUNC_REQUIRE(Listed::size > 0, "a ufunc must list its loops to join a Registry.") return true;
}

template <class Parsed, class Functor, class Listed, class Sizes>
consteval bool lists_loops(const Gufunc<Parsed, Functor, Listed, Sizes>* /*gufunc*/) {
  KUFUNC_REQUIRE(Listed::size > 0, "a gufunc must list its loops to join a Registry.") return true;
}

}  // namespace kufunc::detail
