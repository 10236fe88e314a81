#pragma once

#include <kufunc/ufunc/detail/gufunc/gufunc_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_gufunc.hpp>
#include <kufunc/ufunc/detail/methods/typing.hpp>

#include <algorithm>
#include <type_traits>

// What the C++ types of a product inside a kernel decide.
namespace kufunc::detail {

/// How the axes of a product's operands divide into a stack and a core. `RankA` and `RankB` are the
/// ranks of the signature's cores, of which `matmul` drops an axis for a vector.
template <int RankA, int RankB, class Args>
struct ProductRanks {
  using A = Args::Inputs::template At<0>;
  using B = Args::Inputs::template At<1>;
  using C = OutputsOf<Args>::template At<0>;

  static constexpr int min_a = RankA == 2 && RankB == 1 ? 2 : 1;
  static constexpr int min_b = RankA == 1 && RankB == 2 ? 2 : 1;
  static constexpr bool has_rows = RankA == 2 && static_rank<A> >= 2;
  static constexpr bool has_columns = RankB == 2 && static_rank<B> >= 2;
  static constexpr int stack_a = static_rank<A> - 1 - int{has_rows};
  static constexpr int stack_b = static_rank<B> - 1 - int{has_columns};
  static constexpr int stack = static_rank<C> - int{has_rows} - int{has_columns};
};

template <int RankA, int RankB, class Args>
consteval bool check_kernel_product() {
  using Ranks = ProductRanks<RankA, RankB, Args>;
  constexpr bool moves_axes = Args::template has<Option::axis> ||
                              Args::template has<Option::axes> ||
                              Args::template has<Option::keepdims>;
  // clang-format off
  KUFUNC_REQUIRE(!moves_axes, "inside a kernel, a product works on the last axes, and takes no ku::axis, ku::axes or ku::keepdims.")
  KUFUNC_REQUIRE(static_rank<typename Ranks::A> >= Ranks::min_a && static_rank<typename Ranks::B> >= Ranks::min_b, "an input of this product has too few axes.")
  KUFUNC_REQUIRE(Ranks::stack >= std::max(Ranks::stack_a, Ranks::stack_b), "the output of this product has too few axes; a variable takes one dot.")
  return true;
  // clang-format on
}

template <class... Outputs>
Joined<ListIf<!is_host_variable<Outputs>, Outputs>...> without_variables(TypeList<Outputs...>);

template <int RankA, int RankB, class F, class Args>
concept KernelProductArguments =
    check_argument_order<Args>() &&
    LegalOptions<Method::gufunc, Args, abilities_of(F::cores, false)> &&
    check_counts<CountsOf<F>, Args>() && RunsInKernel<Args> &&
    check_operands(typename Args::Inputs{}, TypeList<>{},
                   decltype(without_variables(OutputsOf<Args>{})){}) &&
    check_kernel_product<RankA, RankB, Args>();

}  // namespace kufunc::detail
