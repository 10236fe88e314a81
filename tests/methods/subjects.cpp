#include "subjects.hpp"

#include <array>
#include <concepts>

namespace kufunc::test {

struct FloatSum : detail::UfuncTraits {
  static constexpr bool is_addition = true;
  KOKKOS_FUNCTION float operator()(float a, float b) const { return a + b; }
};

struct IntDifference : detail::UfuncTraits {
  static constexpr bool is_subtraction = true;
  KOKKOS_FUNCTION int operator()(int a, int b) const { return a - b; }
};

/// Wraps around.
struct Affine {
  int first;
  int second;
  int constant;

  KOKKOS_FUNCTION int operator()(int a, int b) const {
    return static_cast<int>(std::int64_t{first} * a + std::int64_t{second} * b + constant);
  }
};

namespace {

/// Makes an entry whose `reduce` is `argmax` on int32.
template <class Space>
detail::RegistryEntry as_argmax(Kernels kernels) {
  using Functor = detail::ArgExtreme<true>;
  using Loops = detail::LoopSet<std::int64_t(int)>;
  constexpr auto reduce = detail::Method::reduce;
  static constexpr std::array usual{
      detail::MethodLauncher<Space, Functor, true, int>::template loop<reduce>()};
  static constexpr std::array of_device{
      DeviceLauncher<Space, Functor, int, true>::template loop<reduce>()};
  detail::RegistryEntry entry("largest", Loops::table(), std::make_shared<Functor>());
  entry.methods = kernels == Kernels::usual ? usual : of_device;
  entry.method_rules = detail::method_rules<Loops, Functor>(detail::Reorderable{});
  return entry;
}

template <class Space, detail::FoldBuild build = detail::FoldBuild::masked, class Functor, class T,
          class ReductionTraits>
detail::RegistryEntry with_kernels(
    const Ufunc<Functor, detail::TypeList<T(T, T)>, ReductionTraits>& ufunc, Kernels kernels) {
  constexpr bool is_reorderable = std::derived_from<ReductionTraits, detail::Reorderable>;
  detail::RegistryEntry erased = detail::erase<Space>(ufunc);
  using enum detail::Method;
  static constexpr std::array of_device{
      DeviceLauncher<Space, Functor, T, is_reorderable, build>::template loop<reduce, accumulate,
                                                                              at>()};
  static constexpr std::array usual{
      detail::MethodLauncher<detail::KernelSpace<Space>, Functor, is_reorderable, T, T, T,
                             build>::template loop<>()};
  erased.methods = kernels == Kernels::usual ? usual : of_device;
  return erased;
}

template <class Space>
detail::RegistryEntry erased_for(Subject subject, Kernels kernels) {
  const auto affine = [](const char* name, Affine functor) {
    return vectorize<int(int, int)>(name, functor);
  };
  if (subject == Subject::total) {
    return with_kernels<Space>(vectorize<float(float, float)>("total", FloatSum{}).with_identity(0),
                               kernels);
  }
  if (subject == Subject::largest) return as_argmax<Space>(kernels);
  if (subject == Subject::tally)
    return with_kernels<Space>(affine("tally", {1, 1, 1}).reorderable(), kernels);
  if (subject == Subject::compact_total) {
    return with_kernels<Space, detail::FoldBuild::out_of_line>(
        vectorize<float(float, float)>("compact_total", FloatSum{}).with_identity(0), kernels);
  }
  if (subject == Subject::compact_chain) {
    return with_kernels<Space, detail::FoldBuild::compact>(affine("compact_chain", {3, 1, 0}),
                                                           kernels);
  }
  if (subject == Subject::minus)
    return with_kernels<Space>(vectorize<int(int, int)>("minus", IntDifference{}), kernels);
  return with_kernels<Space>(affine("chain", {3, 1, 0}), kernels);
}

}  // namespace

detail::RegistryEntry erased_subject(Subject subject, Kernels kernels, bool on_host) {
  if (on_host) return erased_for<Kokkos::DefaultHostExecutionSpace>(subject, kernels);
  return erased_for<Kokkos::DefaultExecutionSpace>(subject, kernels);
}

}  // namespace kufunc::test
