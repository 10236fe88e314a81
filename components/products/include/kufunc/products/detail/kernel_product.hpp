#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/products/detail/block_sums.hpp>
#include <kufunc/products/detail/kernel_product_checks.hpp>
#include <kufunc/products/detail/product.hpp>
#include <kufunc/ufunc/detail/in_kernel/aliasing.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_call.hpp>
#include <kufunc/ufunc/detail/in_kernel/row_sum.hpp>

#include <concepts>
#include <cstdint>

// vecdot, matvec, vecmat and matmul by one thread, or by all threads of a team.
namespace kufunc::detail {

/// Adds `term(k)` for each k below `depth`, on one thread or, if `Caller` is a team, on all of it.
template <class Sum, class Caller, class Term>
KOKKOS_FORCEINLINE_FUNCTION Sum add_terms([[maybe_unused]] const Caller& caller, std::int64_t depth,
                                          const Term& term) {
  constexpr bool is_team = !std::same_as<Caller, ThisThread>;
  if (depth > max_chain_length) {
    const SumFold<Sum> fold;
    const auto add = [&](Partial<Sum>& partial, std::int64_t k) { partial.add(fold, term(k)); };
    if constexpr (is_team) {
      return Sum{} + add_in_team(caller, fold, add_share(caller, fold, depth, add)).value();
    } else {
      return Sum{} + add_in_blocks(fold, 0, depth, 1, add).value();
    }
  }
  const int count = static_cast<int>(depth);
  Sum sum{};
  if constexpr (is_team) {
    Kokkos::parallel_reduce(
        Kokkos::TeamVectorRange(caller, count), [&](int k, Sum& partial) { partial += term(k); },
        sum);
  } else {
    // Two sums halve the chain of dependent additions.
    Sum odd{};
    for (int k = 1; k < count; k += 2) {
      sum += term(k - 1);
      odd += term(k);
    }
    if (count % 2 != 0) sum += term(count - 1);
    if (count > 1) sum += odd;
  }
  return sum;
}

/// C = A B with the loop of type `T`, as one dot for each element of C.
template <class T, int RankA, int RankB, class Args>
class KernelProduct {
  using Ranks = ProductRanks<RankA, RankB, Args>;
  using A = Ranks::A;
  using B = Ranks::B;
  using C = Ranks::C;
  using Stored = ValueOf<typename VariableOrArray<C>::type>;
  using Sum = ProductSum<T>;
  static constexpr int rank_a = static_rank<A>;
  static constexpr int rank_b = static_rank<B>;
  static constexpr int rank = static_rank<C> > 0 ? static_rank<C> : 1;
  static constexpr bool may_wrap = static_casting<Args>(Casting::same_kind) == Casting::unsafe;
  using Index = Coordinates<rank>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION KernelProduct(const char* name, const Args& args)
      : name_(name),
        args_(args),
        shape_a_(name, args.template input<0>(), !Args::template has<Option::unchecked>),
        shape_b_(name, args.template input<1>(), !Args::template has<Option::unchecked>),
        depth_(shape_a_.extents()[rank_a - 1]) {
    check_extent({Role::input, 1}, Ranks::stack_b, shape_b_.extents()[+Ranks::stack_b], depth_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const auto a = shape_a_.template bind<T>(args_.template input<0>(), {Role::input, 0});
    const auto b = shape_b_.template bind<T>(args_.template input<1>(), {Role::input, 1});
    const auto dot = [&](const auto& caller, const Index& index) {
      Coordinates<rank_a> in_a = in_stack<Ranks::stack_a>(shape_a_, index);
      Coordinates<rank_b> in_b = in_stack<Ranks::stack_b>(shape_b_, index);
      if constexpr (Ranks::has_rows) in_a[rank_a - 2] = index[+Ranks::stack];
      if constexpr (Ranks::has_columns) in_b[rank_b - 1] = index[rank - 1];
      return convert<T>(add_terms<Sum>(caller, depth_, [&](std::int64_t k) -> Sum {
        return as_factor(convert<T>(a(moved<rank_a - 1>(in_a, k))), RankA == 1) *
               as_factor(convert<T>(b(moved<Ranks::stack_b>(in_b, k))));
      }));
    };

    const C& output = get<0>(args_.template option<Option::out>()->arrays);
    if constexpr (is_host_variable<C>) {
      const T result = dot(*args_.exec, Index{});
      if (!may_wrap && !fits<Stored>(result))
        abort_call("%s: the result does not fit its variable\n", name_);
      *output.address = convert<Stored>(result);
    } else {
      const KernelShape<rank> shape(name_, output);
      const auto c = shape.template bind<void>(output, {Role::output});
      check_output(shape.extents());
      if constexpr (ChecksOverlap<Args, A, C>)
        check_disjoint(name_, 0, a, shape_a_.extents(), c, shape.extents());
      if constexpr (ChecksOverlap<Args, B, C>)
        check_disjoint(name_, 1, b, shape_b_.extents(), c, shape.extents());
      fill(c, shape.extents(), dot);
    }
  }

 private:
  template <int Axis, class Place>
  KOKKOS_FORCEINLINE_FUNCTION static Place moved(Place place, std::int64_t position) {
    place[Axis] = position;
    return place;
  }

  /// The start of the input's core for an element of C.
  template <int Stack, int Rank>
  KOKKOS_FORCEINLINE_FUNCTION static Coordinates<Rank> in_stack(
      [[maybe_unused]] const KernelShape<Rank>& shape, [[maybe_unused]] const Index& index) {
    Coordinates<Rank> place{};
    if constexpr (Stack > 0) {
      KUFUNC_UNROLL
      for (int axis = 0; axis < Stack; ++axis)
        place[axis] = shape.extents()[axis] == 1 ? 0 : index[Ranks::stack - Stack + axis];
    }
    return place;
  }

  KOKKOS_FORCEINLINE_FUNCTION void check_extent(Position position, int axis, std::int64_t extent,
                                                std::int64_t wanted) const {
    if (extent != wanted) abort_for_extent(name_, position, axis, extent, wanted);
  }

  template <int Stack, int Rank>
  KOKKOS_FORCEINLINE_FUNCTION void check_stack([[maybe_unused]] Position position,
                                               [[maybe_unused]] const KernelShape<Rank>& shape,
                                               [[maybe_unused]] const Index& extents) const {
    if constexpr (Stack > 0) {
      KUFUNC_UNROLL
      for (int axis = 0; axis < Stack; ++axis) {
        const std::int64_t extent = shape.extents()[axis];
        if (extent != 1) check_extent(position, axis, extent, extents[Ranks::stack - Stack + axis]);
      }
    }
  }

  /// The stacks broadcast to the output's, and the cores do not.
  KOKKOS_FORCEINLINE_FUNCTION void check_output(const Index& extents) const {
    check_stack<Ranks::stack_a>({Role::input, 0}, shape_a_, extents);
    check_stack<Ranks::stack_b>({Role::input, 1}, shape_b_, extents);
    if constexpr (Ranks::has_rows) {
      check_extent({Role::output}, Ranks::stack, extents[+Ranks::stack],
                   shape_a_.extents()[rank_a - 2]);
    }
    if constexpr (Ranks::has_columns)
      check_extent({Role::output}, rank - 1, extents[rank - 1], shape_b_.extents()[rank_b - 1]);
  }

  template <class Dot>
  KOKKOS_FORCEINLINE_FUNCTION void fill(const KernelArray<Stored, rank>& c, const Index& extents,
                                        const Dot& dot) const {
    const auto& caller = *args_.exec;
    if constexpr (!std::same_as<typename Args::Space, ThisThread>) {
      // A few long dots are each shared by the whole team.
      const std::int64_t dots = count_indices<rank>(extents, ~0U);
      if ((dots == 1 || dots < caller.team_size()) &&
          depth_ > DeviceTuning::Reduce::team_reduction_cost * dots) {
        return for_each_place<false, rank>(ThisThread{}, extents, [&](const Index& index) {
          const auto result = convert<Stored>(dot(caller, index));
          Kokkos::single(Kokkos::PerTeam(caller), [&] { c(index) = result; });
        });
      }
    }
    // Neighbouring threads take neighbouring elements of C.
    const bool is_column_major =
        c.strides[0] != 0 && Kokkos::abs(c.strides[0]) < Kokkos::abs(c.strides[rank - 1]);
    for_each_place<false, rank>(caller, reversed_if<rank>(is_column_major, extents),
                                [&](const Index& visited) {
                                  const Index index = reversed_if<rank>(is_column_major, visited);
                                  c(index) = convert<Stored>(dot(ThisThread{}, index));
                                });
  }

  const char* name_;
  const Args& args_;
  KernelShape<rank_a> shape_a_;
  KernelShape<rank_b> shape_b_;
  std::int64_t depth_;
};

}  // namespace kufunc::detail
