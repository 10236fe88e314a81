#include <kufunc/backend/tuning/linalg_tuning.hpp>
#include <kufunc/engine/slices/run_slices.hpp>
#include <kufunc/engine/slices/team_slices.hpp>
#include <kufunc/linalg/detail/numbers.hpp>
#include <kufunc/math/op/arithmetic.hpp>

#include "blocked_sum.hpp"

namespace kufunc::detail {
namespace {

/// A sum of squares that neither overflows nor underflows, in one pass: very large and very small
/// numbers are scaled, and summed apart (Blue, 1978). Any float's square fits the middle range.
struct Squares {
  double small = 0;
  double middle = 0;
  double large = 0;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void add(const T& value) {
    if constexpr (Complex<T>) {
      add(value.real());
      add(value.imag());
    } else if constexpr (std::same_as<T, float>) {
      middle += double{value} * value;
    } else if (Kokkos::abs(value) > 0x1p486) {
      large += squared_modulus(value * 0x1p-538);
    } else if (Kokkos::abs(value) < 0x1p-511) {
      small += squared_modulus(value * 0x1p537);
    } else {
      middle += value * value;
    }
  }

  KOKKOS_FUNCTION Squares& operator+=(const Squares& other) {
    small += other.small;
    middle += other.middle;
    large += other.large;
    return *this;
  }

  KOKKOS_FORCEINLINE_FUNCTION friend void carry(Squares& total, Squares& block) {
    detail::carry(total.small, block.small);
    detail::carry(total.middle, block.middle);
    detail::carry(total.large, block.large);
  }

  KOKKOS_FORCEINLINE_FUNCTION double root() const {
    if (large > 0) return Kokkos::sqrt(large + middle * 0x1p-538 * 0x1p-538) * 0x1p538;
    if (small > 0) return Kokkos::hypot(Kokkos::sqrt(middle), Kokkos::sqrt(small) * 0x1p-537);
    return Kokkos::sqrt(middle);
  }
};

template <class T>
struct Norm {
  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const X& x, RealOf<T>& length) const {
    length = static_cast<RealOf<T>>(add_up(x, 0, 1).root());
  }

  template <class Team, class X>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, const X& x,
                                              RealOf<T>& length) const {
    Squares total;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, team.team_size()),
        [&](int thread, Squares& sum) { sum += add_up(x, thread, team.team_size()); }, total);
    if (team.team_rank() == 0) length = static_cast<RealOf<T>>(total.root());
  }

  template <class X>
  KOKKOS_FORCEINLINE_FUNCTION static Squares add_up(const X& x, int first, int step) {
    // A thread adds this many squares between two compensated additions.
    constexpr std::int64_t block_length = 256;
    const auto add_block = [&](Squares& sum, std::int64_t start, std::int64_t stop) {
      KUFUNC_UNROLL_BY(8)
      for (std::int64_t i = start; i < stop; i += step) sum.add(x(i));
    };
    return blocked_sum<Squares, std::int64_t>(first, as_signed(x.extent(0)), block_length * step,
                                              add_block);
  }
};

struct Cross {
  template <class A, class C>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const A& a, const A& b, const C& c) const {
    // Fused, the two products would round differently, and a x a would not be zero.
    const op::multiply times;
    const auto minor = [&](int i, int j) {
      return op::subtract{}(times(a(i), b(j)), times(a(j), b(i)));
    };
    c(0) = minor(1, 2);
    c(1) = minor(2, 0);
    c(2) = minor(0, 1);
  }
};

template <class Space, class T>
void run_norm(const SliceCall& call) {
  using Operands = TypeList<Core<const T, dynamic_extent>, Core<RealOf<T>>>;
  if constexpr (!RunsOnHost<Space>) {
    // A long vector gets a team, unless its neighbours interleave with it and are many.
    using Tuning = DeviceLinalgTuning;
    const bool suits_threads = !is_uncoalesced(call.plan, call.plan.operands[0], call.layouts[0]) &&
                               call.slice_count() >= Tuning::norms_to_fill_a_device;
    if (call.layouts[0].size() > Tuning::max_norm_for_a_thread && !suits_threads) {
      return run_team_slices<Space, Operands>(call, Norm<T>{});
    }
  }
  run_slices<Space, Operands>(call, Norm<T>{});
}

template <class Space, class T>
void run_cross(const SliceCall& call) {
  if constexpr (std::signed_integral<T>) {
    // Integers wrap, so one kernel gives the right bits with or without a sign.
    run_cross<Space, std::make_unsigned_t<T>>(call);
  } else {
    run_slices<Space, TypeList<Core<const T, 3>, Core<const T, 3>, Core<T, 3>>>(call, Cross{});
  }
}

}  // namespace

void run_routine(Vectors routine, DType dtype, const SliceCall& call) {
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      if constexpr (Integer<T> || Real<T> || Complex<T>) {
        if (routine == Vectors::cross) run_cross<Space, T>(call);
      }
      if constexpr (Real<T> || Complex<T>) {
        if (routine == Vectors::norm) run_norm<Space, T>(call);
      }
    });
  });
}

}  // namespace kufunc::detail
