#pragma once

#include <kufunc/linalg/detail/tridiagonal_solver.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_call.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_gufunc.hpp>

#include <type_traits>

// `solve_tridiagonal`, whose kernels are compiled into the library, and its form inside a kernel.
namespace kufunc::detail {

void run_tridiagonal(DType dtype, const SliceCall& call);

template <class Args>
consteval bool check_kernel_tridiagonal() {
  constexpr bool moves_axes = Args::template has<Option::axis> || Args::template has<Option::axes>;
  constexpr int rank = static_rank<typename OutputsOf<Args>::template At<0>>;
  // clang-format off
  KUFUNC_REQUIRE(!moves_axes, "inside a kernel, solve_tridiagonal works on the last axis, and takes no ku::axis or ku::axes.")
  KUFUNC_REQUIRE(rank > 0, "the output of solve_tridiagonal needs an axis.")
  return true;
  // clang-format on
}

template <class F, class Args>
concept KernelTridiagonalArguments =
    check_argument_order<Args>() &&
    LegalOptions<Method::gufunc, Args, abilities_of(F::cores, false)> &&
    check_counts<CountsOf<F>, Args>() && RunsInKernel<Args> && ValidOperands<Args> &&
    check_kernel_tridiagonal<Args>() && FitsItsOutputs<Args>;

/// A team's threads take different systems.
template <class T, class Args>
KOKKOS_FORCEINLINE_FUNCTION void solve_tridiagonal_in_kernel(const char* name, const Args& args) {
  using Output = OutputsOf<Args>::template At<0>;
  using In = Args::Inputs;
  constexpr int rank = static_rank<Output>;
  const Output& output = get<0>(args.template option<Option::out>()->arrays);
  const KernelShape<rank> shape(name, output, !Args::template has<Option::unchecked>);
  const std::int64_t n = shape.extents()[rank - 1];
  if (n < 1 || n > max_tridiagonal_rows)
    return abort_call("%s: a system has 1 to 2^30 rows\n", name);

  const KernelShape<rank> beside = shape.with_last_extent(n - 1);
  const auto below = beside.template bind<T>(args.template input<0>(), {Role::input, 0});
  const auto diagonal = shape.template bind<T>(args.template input<1>(), {Role::input, 1});
  const auto above = beside.template bind<T>(args.template input<2>(), {Role::input, 2});
  const auto side = shape.template bind<T>(args.template input<3>(), {Role::input, 3});
  const auto x = shape.template bind<void>(output, {Role::output});
  if constexpr (ChecksOverlap<Args, typename In::template At<0>, Output>)
    check_disjoint(name, 0, below, beside.extents(), x, shape.extents());
  if constexpr (ChecksOverlap<Args, typename In::template At<1>, Output>)
    check_disjoint(name, 1, diagonal, shape.extents(), x, shape.extents());
  if constexpr (ChecksOverlap<Args, typename In::template At<2>, Output>)
    check_disjoint(name, 2, above, beside.extents(), x, shape.extents());
  check_input_apart<ChecksOverlap<Args, typename In::template At<3>, Output>>(name, 3, side, x,
                                                                              shape.extents());

  const auto solve_one = [&](const Coordinates<rank>& start) {
    const auto at = [&](int i) {
      Coordinates<rank> index = start;
      index[rank - 1] = i;
      return index;
    };
    const auto read = [&](Band band, int i) {
      if (band == Band::lower) return InDouble<T>(convert<T>(below(at(i))));
      if (band == Band::diagonal) return InDouble<T>(convert<T>(diagonal(at(i))));
      return InDouble<T>(band == Band::upper ? convert<T>(above(at(i))) : convert<T>(side(at(i))));
    };
    solve_tridiagonal_system<InDouble<T>>(static_cast<int>(n), read, [&](int i, InDouble<T> value) {
      x(at(i)) = convert<ValueOf<Output>>(static_cast<T>(value));
    });
  };
  for_each_place<false, rank>(*args.exec, shape.with_last_extent(1).extents(), solve_one);
}

struct TridiagonalDispatcher : UfuncTraits {
  static constexpr bool is_dispatcher = true;
  static constexpr bool runs_in_kernel = true;
  static constexpr Rule rule = Rule::integers_as_float64;

  template <class Space, class T>
  static void run(const SliceCall& call) {
    run_tridiagonal(dtype_of<T>, call);
  }

  static void check_limits(const SliceCall& call) { run_tridiagonal(DType::float64, call); }

  template <class F, class Listed, class Args>
  KOKKOS_FORCEINLINE_FUNCTION static void run_in_kernel(const char* name, const Args& args) {
    if constexpr (KernelTridiagonalArguments<F, Args>) {
      using T = KernelGufuncType<F, TridiagonalDispatcher, Listed, Args>;
      if constexpr (!std::is_void_v<T>) solve_tridiagonal_in_kernel<T>(name, args);
    }
  }
};

}  // namespace kufunc::detail
