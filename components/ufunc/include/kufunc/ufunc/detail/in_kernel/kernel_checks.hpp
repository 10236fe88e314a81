#pragma once

#include <kufunc/ufunc/detail/methods/method_arguments.hpp>
#include <kufunc/ufunc/detail/results.hpp>

// What a call inside a kernel cannot do, beyond what no call can.
namespace kufunc::detail {

template <class Operand>
concept KernelOperand =
    RankedView<Operand> ||
    (is_lazy<Operand> && hints_of<Operand>.has_static_rank && value_count<Operand> == 1) ||
    ScalarOperand<Operand> || is_host_variable<Operand>;

template <class Args, class... Operands>
consteval bool check_in_kernel(TypeList<Operands...> /*operands*/) {
  constexpr bool has_run_time_options = RunTimeTypes<Args> || RunTimeCasting<Args>;
  constexpr bool has_host_options =
      Args::template has<Option::reproducible> || Args::template has<Option::ranks>;
  // clang-format off
  KUFUNC_REQUIRE(!has_host_options, "inside a kernel, a reduction takes neither ku::reproducible nor ku::mpi::over.")
  KUFUNC_REQUIRE(!Args::template has<Option::skip_nan>, "inside a kernel, write ku::where(!ku::isnan.lazy(x)) in place of ku::skip_nan.")
  KUFUNC_REQUIRE(Args::template has<Option::out>, "a call inside a kernel needs ku::out, since it cannot allocate.")
  KUFUNC_REQUIRE((KernelOperand<Operands> && ...), "inside a kernel, an operand is a scalar or a View whose type and rank are static.")
  KUFUNC_REQUIRE(!has_run_time_options, "inside a kernel, the dtype and the casting rule must be static.")
  return true;
  // clang-format on
}

template <class Args>
concept RunsInKernel =
    check_in_kernel<Args>(Joined<typename Args::Inputs, MasksOf<Args>, OutputsOf<Args>>{});

template <class... In, class First, class... Out>
consteval bool check_kernel_ranks(TypeList<In...> /*inputs*/, TypeList<First, Out...> /*outputs*/) {
  // clang-format off
  KUFUNC_REQUIRE(((static_rank<In> <= static_rank<First>) && ...), "an input cannot have more axes than the output.")
  KUFUNC_REQUIRE(((static_rank<Out> == static_rank<First>) && ...), "all outputs must have the same number of axes.")
  return true;
  // clang-format on
}

template <class Args>
concept FitsItsOutputs =
    check_kernel_ranks(Joined<typename Args::Inputs, MasksOf<Args>>{}, OutputsOf<Args>{});

template <class Args>
concept HasInitialArray = ArrayView<decltype(Args::template TypeOf<Option::initial>::value)>;

template <class Args, bool HasIdentity, int ResultRank>
consteval bool check_kernel_reduction() {
  constexpr int rank = static_rank<typename Args::Inputs::template At<0>>;
  constexpr int mask_rank =
      static_rank<typename Joined<MasksOf<Args>, TypeList<bool>>::template At<0>>;
  constexpr bool has_initial = Args::template has<Option::initial>;
  constexpr bool has_initial_array = HasInitialArray<Args>;
  // clang-format off
  KUFUNC_REQUIRE(rank > 0, "inside a kernel, a reduction takes a View with at least one axis.")
  KUFUNC_REQUIRE(ResultRank != run_time_count, "inside a kernel, name each axis, as in ku::axis(0, 2).")
  KUFUNC_REQUIRE(static_rank<typename OutputsOf<Args>::template At<0>> == ResultRank, "the output of this reduction has the wrong number of axes.")
  KUFUNC_REQUIRE(mask_rank <= rank, "a mask cannot have more axes than the input.")
  KUFUNC_REQUIRE(!has_initial_array, "inside a kernel, ku::initial takes a scalar.")
  KUFUNC_REQUIRE(MasksOf<Args>::size == 0 || HasIdentity || has_initial, "with ku::where, a ufunc that has no identity needs ku::initial.")
  return true;
  // clang-format on
}

}  // namespace kufunc::detail
