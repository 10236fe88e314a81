#pragma once

#include <kufunc/call/identity.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>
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
  using Term = F::Term;
  using Sum = Partial<typename F::Sum>;
  static constexpr bool may_wrap = static_casting<Args>(Casting::same_kind) == Casting::unsafe;
  static constexpr int rank = rank_of<Values>;
  static constexpr bool is_team = !std::same_as<typename Args::Space, ThisThread>;

 public:
  KOKKOS_FORCEINLINE_FUNCTION KernelReduction(const char* name, const Functor& functor,
                                              const ReductionTraits& algebra, const Args& args)
      : name_(name),
        args_(args),
        shape_(name, args.template input<0>()),
        reduced_(choose_axes()),
        terms_(count_places<rank>(shape_.extents(), reduced_)),
        fold_(fold_of<Functor, T, F::is_reorderable>(&functor, describe_line())) {
    if constexpr (Args::template has<Option::initial>) {
      seed_with(
          shape_.template bind<T>(args.template option<Option::initial>()->value, {Role::initial})
              .value);
    } else if constexpr (HasIdentity<ReductionTraits>) {
      if (keeps_identity<T, Functor>(algebra)) {
        seed_with(convert<T>(value_of(algebra.identity)));
      } else if (terms_ == 0 || Args::template has<Option::where>) {
        abort_call("%s: the identity does not fit the loop's type, so this needs ku::initial\n",
                   name);
      }
    } else if (terms_ == 0) {
      abort_call("%s: a reduction of no elements needs an identity, or ku::initial\n", name);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void run() const {
    const auto& output = get<0>(args_.template option<Option::out>()->arrays);
    if constexpr (is_host_variable<Output>) {
      constexpr bool is_shared = is_team && F::is_reorderable;
      const auto result = fold_line<is_shared>({});
      if (!may_wrap && !fits<Stored>(result))
        abort_call("%s: the result does not fit its variable\n", name_);
      *output.address = convert<Stored>(result);
    } else {
      fill(bind_output(output));
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION LineInfo describe_line() const {
    LineInfo line{terms_, 0, no_index_as<Stored>};
    if constexpr (Kokkos::Experimental::is_offset_view_v<Values>) {
      for (int axis = 0; axis < rank; ++axis) {
        if (reduced_ == 1U << axis) line.first_index = args_.template input<0>().begin(axis);
      }
    }
    return line;
  }

  KOKKOS_FORCEINLINE_FUNCTION void seed_with(const T& seed) {
    seed_.add(fold_, fold_.lift(convert<Term>(seed), seed_place));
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

  /// With the input's axes, of which the reduced ones have no stride.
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
    const std::int64_t lines = count_places<rank>(shape_.extents(), ~reduced_);
    const auto start_of = [&](std::int64_t line) {
      Coordinates<rank> place{};
      unflatten<rank>(line, shape_.extents(), ~reduced_, place);
      return place;
    };
    const auto alone = [&](std::int64_t line) {
      results(start_of(line)) = convert<ValueOf<Output>>(fold_line<false>(start_of(line)));
    };
    if constexpr (is_team) {
      const auto& team = *args_.exec;
      // For each line, the team's meeting costs about as much as this many terms.
      constexpr std::int64_t meeting = 32;
      if (!F::is_reorderable || lines >= team.team_size() || terms_ <= meeting * lines)
        return Kokkos::parallel_for(Kokkos::TeamVectorRange(team, lines), alone);
      if constexpr (F::is_reorderable) {
        for (std::int64_t line = 0; line < lines; ++line) {
          const auto result = convert<ValueOf<Output>>(fold_line<true>(start_of(line)));
          Kokkos::single(Kokkos::PerTeam(team), [&] { results(start_of(line)) = result; });
        }
      }
    } else {
      for (std::int64_t line = 0; line < lines; ++line) alone(line);
    }
  }

  template <bool Together>
  KOKKOS_FORCEINLINE_FUNCTION typename F::Result fold_line(const Coordinates<rank>& start) const {
    const auto values = shape_.template bind<T>(args_.template input<0>(), {Role::input});
    const auto mask = shape_.bind_mask(args_);
    const auto add_term = [&](Sum& sum, std::int64_t term) {
      Coordinates<rank> place = start;
      unflatten<rank>(term, shape_.extents(), reduced_, place);
      if (mask(place)) sum.add(fold_, fold_.lift(convert<Term>(values(place)), term));
    };
    Sum sum = seed_;
    if constexpr (Together) {
      sum.merge(fold_, add_in_team(*args_.exec, fold_, terms_, add_term));
    } else if constexpr (F::is_reorderable) {
      sum.merge(fold_, add_in_blocks(fold_, 0, terms_, 1, add_term));
    } else {
      for (std::int64_t term = 0; term < terms_; ++term) add_term(sum, term);
    }
    return fold_.finish(sum.value());
  }

  const char* name_;
  const Args& args_;
  KernelShape<rank> shape_;
  unsigned reduced_;
  std::int64_t terms_;
  F fold_;
  Sum seed_;
};

template <class Args>
concept KernelReductionArguments = MethodArguments<Method::reduce, Args> && RunsInKernel<Args>;

/// The type of the loop; void after an error.
template <class Listed, class Functor, class ReductionTraits, class Args>
consteval auto find_kernel_fold() {
  using Typing = MethodTyping<Method::reduce, Listed, Functor, Args>;
  if constexpr (check_kernel_reduction<Args, HasIdentity<ReductionTraits>,
                                       Typing::result_rank()>()) {
    return Typing::checked_type();
  } else {
    return std::type_identity<void>{};
  }
}

template <class Listed, class Functor, class ReductionTraits, class Args>
using KernelFoldType = decltype(find_kernel_fold<Listed, Functor, ReductionTraits, Args>())::type;

/// With `AllAxes`, a call that names no axis takes them all.
template <class Listed, bool AllAxes = false, class Functor, class ReductionTraits, class Args>
KOKKOS_FORCEINLINE_FUNCTION void reduce_in_kernel(const char* name, const Functor& functor,
                                                  const ReductionTraits& algebra,
                                                  const Args& args) {
  if constexpr (!KernelReductionArguments<Args>) {
    return;
  } else if constexpr (AllAxes && !Args::template has<Option::axis>) {
    reduce_in_kernel<Listed>(name, functor, algebra, with_option(args, AxisOption<every_axis>{}));
  } else if constexpr (!std::is_void_v<KernelFoldType<Listed, Functor, ReductionTraits, Args>>) {
    using T = KernelFoldType<Listed, Functor, ReductionTraits, Args>;
    KernelReduction<T, Functor, ReductionTraits, Args>(name, functor, algebra, args).run();
  }
}

}  // namespace kufunc::detail
