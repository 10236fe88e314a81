#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/call/identity.hpp>
#include <kufunc/ufunc/detail/in_kernel/aliasing.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/row_scan.hpp>
#include <kufunc/ufunc/detail/in_kernel/team_warps.hpp>
#include <kufunc/ufunc/detail/methods/typing.hpp>

#include <concepts>
#include <cstdint>
#include <type_traits>

// `accumulate` by one thread, or by all threads of a team.
namespace kufunc::detail {

/// Scans with the loop of type `T`.
template <class T, class Functor, class ReductionTraits, class Args>
class KernelScan {
  using Values = Args::Inputs::template At<0>;
  using Output = OutputsOf<Args>::template At<0>;
  using Stored = ValueOf<Output>;
  using F = FoldFor<Functor, T, std::derived_from<ReductionTraits, Reorderable>>;
  using Accumulator = F::Accumulator;
  static constexpr int rank = static_rank<Values>;
  static constexpr bool includes_initial = Args::template has<Option::include_initial>;
  static constexpr bool names_axis = Args::given.has(Option::axis);
  using Index = Coordinates<rank>;
  using Results = KernelArray<Stored, rank>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION KernelScan(const char* name, const Functor& functor,
                                         [[maybe_unused]] const ReductionTraits& assumed,
                                         const Args& args)
      : name_(name),
        args_(args),
        shape_(name, args.template input<0>(), !Args::template has<Option::unchecked>),
        along_(choose_axis()),
        length_(count_indices<rank>(shape_.extents(), along_)),
        fold_(fold_of<Functor, T, F::is_reorderable>(&functor, {length_})) {
    if constexpr (Args::template has<Option::initial>) {
      start_from(
          shape_.template bind<T>(args.template option<Option::initial>()->value, {Role::initial})
              .value);
    } else if constexpr (includes_initial) {
      if (!keeps_identity<T, Functor>(assumed))
        abort_call("%s: the identity does not fit the loop's type, so this needs ku::initial\n",
                   name);
      start_from(convert<T>(value_of(assumed.identity)));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const auto values = shape_.template bind<T>(args_.template input<0>(), {Role::input});
    const Results results = bind_output();
    check_overlap(values, results);

    const std::int64_t rows = count_indices<rank>(shape_.extents(), ~along_);
    const auto alone = [&](std::int64_t row) { scan_row(OneLane{}, values, results, row); };
    if constexpr (std::same_as<typename Args::Space, ThisThread>) {
      for (std::int64_t row = 0; row < rows; ++row) alone(row);
    } else {
      if constexpr (F::is_reorderable && std::is_trivially_copyable_v<Accumulator>) {
        KOKKOS_IF_ON_DEVICE((if (scan_in_warps(values, results, rows)) return;))
      }
      Kokkos::parallel_for(Kokkos::TeamVectorRange(*args_.exec, rows), alone);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void start_from(const T& initial) {
    initial_.add(fold_, fold_.map(convert<typename F::Element>(initial), initial_index));
  }

  /// The axis, as one bit.
  KOKKOS_FORCEINLINE_FUNCTION unsigned choose_axis() const {
    if constexpr (names_axis) {
      const long long axis = args_.template option<Option::axis>()->axes[0];
      if (axis < -rank || axis >= rank)
        abort_call("%s: axis %lld is out of range for %d axes\n", name_, axis, rank);
      if constexpr (rank > 1) return 1U << (axis < 0 ? axis + rank : axis);
    }
    return 1;
  }

  /// Indexing by a run-time axis would move the coordinates out of a device's registers.
  KOKKOS_FORCEINLINE_FUNCTION Index moved_to(Index index, std::int64_t position) const {
    KUFUNC_UNROLL
    for (int axis = 0; axis < rank; ++axis)
      index[axis] = rank == 1 || (along_ >> axis & 1U) != 0 ? position : index[axis];
    return index;
  }

  KOKKOS_FORCEINLINE_FUNCTION Results bind_output() const {
    const Output& output = get<0>(args_.template option<Option::out>()->arrays);
    const Index wanted = moved_to(shape_.extents(), length_ + int{includes_initial});
    Results results{output.data(), {}};
    KUFUNC_UNROLL
    for (int axis = 0; axis < rank; ++axis) {
      const std::int64_t extent = as_signed(output.extent(axis));
      if (extent != wanted[axis])
        abort_for_extent(name_, {Role::output}, axis, extent, wanted[axis]);
      results.strides[axis] = as_signed(output.stride(axis));
    }
    return results;
  }

  /// An input may lie exactly on its own running values, but not on the initial ones.
  template <class Bound>
  KOKKOS_FORCEINLINE_FUNCTION void check_overlap([[maybe_unused]] const Bound& values,
                                                 [[maybe_unused]] const Results& results) const {
    if constexpr (ChecksOverlap<Args, Values, Output>) {
      if (count_indices<rank>(shape_.extents(), ~0U) == 0) return;
      Results running{&results(moved_to({}, int{includes_initial})), {}};
      KUFUNC_UNROLL
      for (int axis = 0; axis < rank; ++axis)
        running.strides[axis] = shape_.extents()[axis] == 1 ? 0 : results.strides[axis];
      check_input_apart<true>(name_, 0, values, running, shape_.extents());
      if constexpr (includes_initial)
        check_disjoint(name_, 0, values, shape_.extents(), results, moved_to(shape_.extents(), 1));
    }
  }

  /// If the rows are too few to keep a GPU's threads busy, each gets a warp. Returns whether it did
  /// the work.
  template <class Bound>
  KOKKOS_FORCEINLINE_FUNCTION bool scan_in_warps(const Bound& values, const Results& results,
                                                 std::int64_t rows) const {
    constexpr int cost = DeviceTuning::Scan::warp_step_cost;
    const TeamWarps warps = TeamWarps::of(*args_.exec);
    if (warps.lanes == 1 || length_ <= cost ||
        rows * cost > std::int64_t{warps.count} * warps.lanes)
      return false;
    for (std::int64_t row = warps.own; warps.own < warps.count && row < rows; row += warps.count)
      scan_row(WarpLanes{warps.lanes}, values, results, row);
    return true;
  }

  template <class Lanes, class Bound>
  KOKKOS_FORCEINLINE_FUNCTION void scan_row(const Lanes& lanes, const Bound& values,
                                            const Results& results, std::int64_t row) const {
    Index start{};
    if constexpr (rank > 1) unflatten<rank>(row, shape_.extents(), ~along_, start);
    const auto load = [&](std::int64_t i) {
      return fold_.map(convert<typename F::Element>(convert<T>(values(moved_to(start, i)))), i);
    };
    const auto store = [&](std::int64_t i, const Accumulator& running) {
      results(moved_to(start, i + int{includes_initial})) = convert<Stored>(fold_.finish(running));
    };
    if (includes_initial && lanes.rank() == 0) store(-1, initial_.value());
    RowScan(fold_, lanes, load).run(initial_, length_, store);
  }

  const char* name_;
  const Args& args_;
  KernelShape<rank> shape_;
  unsigned along_;
  std::int64_t length_;
  F fold_;
  Partial<Accumulator> initial_;
};

template <class Args, bool HasIdentity>
consteval bool check_kernel_scan() {
  using Output = OutputsOf<Args>::template At<0>;
  using Axis = std::conditional_t<Args::template has<Option::axis>,
                                  typename Args::template TypeOf<Option::axis>, AxisOption<1>>;
  constexpr int rank = static_rank<typename Args::Inputs::template At<0>>;
  constexpr bool has_initial = Args::template has<Option::initial>;
  constexpr bool has_initial_array = HasInitialArray<Args>;
  // clang-format off
  KUFUNC_REQUIRE(rank > 0 && (Axis::count == 1 || (Axis::count == every_axis && rank == 1)), "inside a kernel, a scan works along one axis, named as in ku::axis(0).")
  KUFUNC_REQUIRE(RankedView<Output> && static_rank<Output> == rank, "the output of a scan is a View with as many axes as its input.")
  KUFUNC_REQUIRE(!has_initial_array, "inside a kernel, ku::initial takes a scalar.")
  KUFUNC_REQUIRE(!Args::template has<Option::include_initial> || HasIdentity || has_initial, "with ku::include_initial, a ufunc that has no identity needs ku::initial.")
  return true;
  // clang-format on
}

template <class Args, class T>
consteval bool check_initial_cast() {
  if constexpr (Args::template has<Option::initial>) {
    using Initial = decltype(Args::template TypeOf<Option::initial>::value);
    constexpr bool passes = std::same_as<ValueOf<Initial>, T> || !Builtin<T> ||
                            can_pass(static_input_type<Initial>(), dtype_of<T>,
                                     static_casting<Args>(Casting::same_kind));
    KUFUNC_REQUIRE(passes, "the casting rule does not let ku::initial convert to the loop's type.")
    return true;
  } else {
    return true;
  }
}

template <class Args, Abilities function>
concept KernelScanArguments =
    MethodArguments<Method::accumulate, Args, function> && RunsInKernel<Args>;

/// The type of the call's loop; void after an error.
template <class Listed, class Functor, class ReductionTraits, class Args>
consteval auto find_kernel_scan() {
  if constexpr (!KernelScanArguments<Args, abilities_of_method<Functor, ReductionTraits>>) {
    return std::type_identity<void>{};
  } else if constexpr (!check_kernel_scan<Args, HasIdentity<ReductionTraits>>()) {
    return std::type_identity<void>{};
  } else {
    using Loop =
        decltype(MethodTyping<Method::accumulate, Listed, Functor, Args>::checked_loop())::type;
    if constexpr (std::is_void_v<Loop>) {
      return std::type_identity<void>{};
    } else {
      using T = Loop::Inputs::template At<0>;
      return std::type_identity<std::conditional_t<check_initial_cast<Args, T>(), T, void>>{};
    }
  }
}

template <class Listed, class Functor, class ReductionTraits, class Args>
using KernelScanType = decltype(find_kernel_scan<Listed, Functor, ReductionTraits, Args>())::type;

template <class Listed, class Functor, class ReductionTraits, class Args>
KOKKOS_FORCEINLINE_FUNCTION void scan_in_kernel(const char* name, const Functor& functor,
                                                const ReductionTraits& assumed, const Args& args) {
  using T = KernelScanType<Listed, Functor, ReductionTraits, Args>;
  if constexpr (!std::is_void_v<T>)
    KernelScan<T, Functor, ReductionTraits, Args>(name, functor, assumed, args).run();
}

}  // namespace kufunc::detail
