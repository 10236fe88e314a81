#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/call/identity.hpp>
#include <kufunc/ufunc/detail/in_kernel/host_row_sum.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>
#include <kufunc/ufunc/detail/in_kernel/load_batch.hpp>
#include <kufunc/ufunc/detail/in_kernel/row_sum.hpp>
#include <kufunc/ufunc/detail/methods/method_front_end.hpp>

// `reduce` by one thread, or by all threads of a team.
namespace kufunc::detail {

/// Reduces with the loop of type `T`.
template <class T, class Functor, class ReductionTraits, class Args>
class KernelReduction {
  using Values = Args::Inputs::template At<0>;
  using Output = OutputsOf<Args>::template At<0>;
  using Stored = ValueOf<typename VariableOrArray<Output>::type>;
  using F = FoldFor<Functor, T, std::derived_from<ReductionTraits, Reorderable>>;
  using Element = F::Element;
  using Accumulator = Partial<typename F::Accumulator>;
  static constexpr bool may_wrap = static_casting<Args>(Casting::same_kind) == Casting::unsafe;
  static constexpr int rank = static_rank<Values>;
  static constexpr bool is_team = !std::same_as<typename Args::Space, ThisThread>;
  static constexpr bool suits_vectors =
      rank == 1 && SuitsSelectedLanes<F> && !Args::template has<Option::where>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION KernelReduction(const char* name, const Functor& functor,
                                              const ReductionTraits& assumed, const Args& args)
      : name_(name),
        args_(args),
        shape_(name, args.template input<0>(), !Args::template has<Option::unchecked>),
        reduced_(choose_axes()),
        elements_(count_indices<rank>(shape_.extents(), reduced_)),
        fold_(fold_of<Functor, T, F::is_reorderable>(&functor, describe_row())) {
    if constexpr (Args::template has<Option::initial>) {
      start_from(
          shape_.template bind<T>(args.template option<Option::initial>()->value, {Role::initial})
              .value);
    } else if constexpr (StartsRows<Functor>) {
      start_from(Slot<T>{}.value);
    } else if constexpr (HasIdentity<ReductionTraits>) {
      if (keeps_identity<T, Functor>(assumed)) {
        start_from(convert<T>(value_of(assumed.identity)));
      } else if (elements_ == 0 || Args::template has<Option::where>) {
        abort_call("%s: the identity does not fit the loop's type, so this needs ku::initial\n",
                   name);
      }
    } else if (elements_ == 0) {
      abort_call("%s: a reduction of no elements needs an identity, or ku::initial\n", name);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const auto& output = get<0>(args_.template option<Option::out>()->arrays);
    if constexpr (is_host_variable<Output>) {
      constexpr bool is_shared = is_team && F::is_reorderable;
      const auto result = fold_row<is_shared>({});
      if (!may_wrap && !fits<Stored>(result))
        abort_call("%s: the result does not fit its variable\n", name_);
      *output.address = convert<Stored>(result);
    } else {
      fill(bind_output(output));
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION RowInfo describe_row() const {
    RowInfo row{elements_, 0, no_index_as<Stored>};
    if constexpr (Kokkos::Experimental::is_offset_view_v<Values>) {
      for (int axis = 0; axis < rank; ++axis) {
        if (reduced_ == 1U << axis) row.first_index = args_.template input<0>().begin(axis);
      }
    }
    return row;
  }

  KOKKOS_FORCEINLINE_FUNCTION void start_from(const T& initial) {
    initial_.add(fold_, fold_.map(convert<Element>(initial), initial_index));
  }

  /// A bit for each axis.
  KOKKOS_FORCEINLINE_FUNCTION unsigned choose_axes() const {
    unsigned axes = 1;
    if constexpr (Args::template has<Option::axis>) {
      constexpr int count = Args::template TypeOf<Option::axis>::count;
      axes = count == every_axis ? (1U << rank) - 1 : 0;
      KUFUNC_UNROLL
      for (int i = 0; i < count; ++i) {
        const long long axis = args_.template option<Option::axis>()->axes[i];
        if (axis < -rank || axis >= rank)
          abort_call("%s: axis %lld is out of range for %d axes\n", name_, axis, rank);
        const unsigned bit = 1U << (axis + rank) % rank;
        if ((axes & bit) != 0) abort_call("%s: axis %lld is repeated\n", name_, axis);
        axes |= bit;
      }
    }
    if (!F::is_reorderable && (axes & (axes - 1)) != 0)
      abort_call("%s: only a reorderable ufunc reduces several axes\n", name_);
    return axes;
  }

  /// Gives the output the input's axes, with a stride of 0 along the reduced ones.
  KOKKOS_FORCEINLINE_FUNCTION auto bind_output(const Output& output) const {
    KernelArray<ValueOf<Output>, rank> array{output.data(), {}};
    if constexpr (rank_of<Output> > 0) {
      int own = 0;
      KUFUNC_UNROLL
      for (int axis = 0; axis < rank; ++axis) {
        const bool is_reduced = (reduced_ >> axis & 1U) != 0;
        if (is_reduced && !Args::template has<Option::keepdims>) continue;
        const std::int64_t wanted = is_reduced ? 1 : shape_.extents()[axis];
        if (as_signed(output.extent(own)) != wanted)
          abort_for_extent(name_, {Role::output}, own, as_signed(output.extent(own)), wanted);
        array.strides[axis] = is_reduced ? 0 : as_signed(output.stride(own));
        ++own;
      }
    }
    return array;
  }

  KOKKOS_FORCEINLINE_FUNCTION void fill(const KernelArray<ValueOf<Output>, rank>& results) const {
    const std::int64_t rows = count_indices<rank>(shape_.extents(), ~reduced_);
    const auto start_of = [&](std::int64_t row) {
      Coordinates<rank> coordinates{};
      unflatten<rank>(row, shape_.extents(), ~reduced_, coordinates);
      return coordinates;
    };
    const auto alone = [&](std::int64_t row) {
      results(start_of(row)) = convert<ValueOf<Output>>(fold_row<false>(start_of(row)));
    };
    if constexpr (is_team) {
      const auto& team = *args_.exec;
      if (!F::is_reorderable || rows >= team.team_size() ||
          elements_ <= DeviceTuning::Reduce::team_reduction_cost * rows)
        return Kokkos::parallel_for(Kokkos::TeamVectorRange(team, rows), alone);
      if constexpr (F::is_reorderable) {
        for (std::int64_t row = 0; row < rows; ++row) {
          const auto result = convert<ValueOf<Output>>(fold_row<true>(start_of(row)));
          Kokkos::single(Kokkos::PerTeam(team), [&] { results(start_of(row)) = result; });
        }
      }
    } else {
      for (std::int64_t row = 0; row < rows; ++row) alone(row);
    }
  }

  template <bool Together>
  KOKKOS_FORCEINLINE_FUNCTION typename F::Result fold_row(const Coordinates<rank>& start) const {
    const auto values = shape_.template bind<T>(args_.template input<0>(), {Role::input});
    const auto mask = shape_.bind_mask(args_);
    const auto accumulate = [&](Accumulator& acc, std::int64_t element) {
      const Coordinates<rank> coordinates = place_of(start, element);
      if (mask(coordinates))
        acc.add(fold_, fold_.map(convert<Element>(values(coordinates)), element));
    };
    Accumulator acc = initial_;
    if constexpr (Together) {
      KOKKOS_IF_ON_HOST((if constexpr (suits_vectors) {
        if (elements_ >= row_sum_lanes && args_.exec->team_size() == 1)
          return fold_in_vectors(values);
      }))
      acc.merge(fold_, add_in_team<TeamLoadsAhead<Args>>(*args_.exec, fold_,
                                                         fold_share(values, start, accumulate)));
    } else if constexpr (F::is_reorderable) {
      acc.merge(fold_, add_in_blocks(fold_, 0, elements_, 1, accumulate));
    } else {
      for (std::int64_t element = 0; element < elements_; ++element) accumulate(acc, element);
    }
    return fold_.finish(acc.value());
  }

  KOKKOS_FORCEINLINE_FUNCTION Coordinates<rank> place_of(Coordinates<rank> start,
                                                         std::int64_t element) const {
    unflatten<rank>(element, shape_.extents(), reduced_, start);
    return start;
  }

  template <class Bound, class Accumulate>
  KOKKOS_FORCEINLINE_FUNCTION Accumulator
  fold_share([[maybe_unused]] const Bound& values, [[maybe_unused]] const Coordinates<rank>& start,
             const Accumulate& accumulate) const {
    const auto& team = *args_.exec;
    if constexpr (TeamLoadsAhead<Args>) {
      const LoadBatchesFor<rank, Element> batches{elements_};
      const auto load = [&](std::int64_t element) {
        return convert<Element>(values(place_of(start, element)));
      };
      const auto add_batch = [&](Accumulator& total, std::int64_t batch) {
        Accumulator own;
        batches.run(batch, load, [&](const Element& element, std::int64_t index) {
          own.add(fold_, fold_.map(element, index));
        });
        total.merge(fold_, own);
      };
      if (!is_host_team_of_one(team) && suits_batches<Values, rank>(values))
        return add_share(team, fold_, batches.count(), add_batch);
    }
    return add_share(team, fold_, elements_, accumulate);
  }

  template <class Bound>
  F::Result fold_in_vectors(const Bound& values) const {
    Accumulator acc = initial_;
    acc.merge(fold_, add_in_vectors(fold_, elements_, [fold = fold_, values](std::int64_t i) {
                return fold.map(convert<Element>(values(Coordinates<1>{i})), i);
              }));
    return fold_.finish(acc.value());
  }

  const char* name_;
  const Args& args_;
  KernelShape<rank> shape_;
  unsigned reduced_;
  std::int64_t elements_;
  F fold_;
  Accumulator initial_;
};

template <class Args, Abilities function>
concept KernelReductionArguments =
    MethodArguments<Method::reduce, Args, function> && RunsInKernel<Args>;

/// The LoopTypes of the call; void after an error.
template <class Listed, class Functor, class ReductionTraits, class Args>
consteval auto find_kernel_fold() {
  using Typing = MethodTyping<Method::reduce, Listed, Functor, Args>;
  if constexpr (check_kernel_reduction<Args, HasIdentity<ReductionTraits> || StartsRows<Functor>,
                                       Typing::result_rank()>()) {
    return Typing::checked_loop();
  } else {
    return std::type_identity<void>{};
  }
}

template <class Listed, class Functor, class ReductionTraits, class Args>
using KernelFoldLoop = decltype(find_kernel_fold<Listed, Functor, ReductionTraits, Args>())::type;

/// With `AllAxes`, a call that names no axis takes them all.
template <class Listed, bool AllAxes = false, class Functor, class ReductionTraits, class Args>
KOKKOS_FORCEINLINE_FUNCTION void reduce_in_kernel(const char* name, const Functor& functor,
                                                  const ReductionTraits& assumed,
                                                  const Args& args) {
  if constexpr (!KernelReductionArguments<Args, abilities_of_method<Functor, ReductionTraits>>) {
    return;
  } else if constexpr (AllAxes && !Args::template has<Option::axis>) {
    reduce_in_kernel<Listed>(name, functor, assumed, with_option(args, AxisOption<every_axis>{}));
  } else if constexpr (!std::is_void_v<KernelFoldLoop<Listed, Functor, ReductionTraits, Args>>) {
    using T = KernelFoldLoop<Listed, Functor, ReductionTraits, Args>::Inputs::template At<0>;
    KernelReduction<T, Functor, ReductionTraits, Args>(name, functor, assumed, args).run();
  }
}

}  // namespace kufunc::detail
