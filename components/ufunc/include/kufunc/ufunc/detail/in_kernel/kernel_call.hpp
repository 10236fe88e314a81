#pragma once

#include <kufunc/backend/cpu_features.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/ufunc/detail/elementwise.hpp>
#include <kufunc/ufunc/detail/in_kernel/aliasing.hpp>
#include <kufunc/ufunc/detail/in_kernel/host_row_map.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_checks.hpp>
#include <kufunc/ufunc/detail/in_kernel/kernel_operands.hpp>
#include <kufunc/ufunc/detail/in_kernel/load_batch.hpp>

KUFUNC_BEGIN_VECTOR_LOOPS

// An elementwise call by one thread, or by all threads and lanes of a team.
namespace kufunc::detail {

/// Plain nested loops, which unroll if the extents are static.
template <int Axis, int Rank, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_from(Coordinates<Rank> index,
                                            const Coordinates<Rank>& extents, const Visit& visit) {
  if constexpr (Axis == Rank) {
    visit(index);
  } else {
    for (std::int64_t i = 0; i < extents[Axis]; ++i) {
      index[Axis] = i;
      visit_from<Axis + 1, Rank>(index, extents, visit);
    }
  }
}

template <int Rank, class Visit>
[[gnu::always_inline]] inline void visit_along_last(Coordinates<Rank> index, std::int64_t i,
                                                    const Visit& visit) {
  index[Rank - 1] = i;
  visit(index);
}

/// The same on a host, in vectors along the last axis.
template <int Rank, class Visit>
void visit_in_vectors(const Coordinates<Rank>& extents, const Visit& visit) {
  run_in_wide_vectors([extents, visit] {
    for (std::int64_t line = 0; line < count_indices<Rank>(extents, (1U << (Rank - 1)) - 1);
         ++line) {
      Coordinates<Rank> start{};
      unflatten<Rank>(line, extents, (1U << (Rank - 1)) - 1, start);
      KUFUNC_INDEPENDENT_ITERATIONS
      for (std::int64_t i = 0; i < extents[Rank - 1]; ++i) visit_along_last<Rank>(start, i, visit);
    }
  });
}

template <bool UsesVectors, int Rank, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void visit_alone(const Coordinates<Rank>& extents, const Visit& visit) {
  KOKKOS_IF_ON_HOST((if constexpr (UsesVectors) {
    if (extents[Rank - 1] >= HostTuning::Map::min_loop_length)
      return visit_in_vectors<Rank>(extents, visit);
  }))
  visit_from<0, Rank>({}, extents, visit);
}

template <KernelCaller Caller>
bool is_alone([[maybe_unused]] const Caller& caller) {
  if constexpr (std::same_as<Caller, ThisThread>) {
    return true;
  } else {
    return is_host_team_of_one(caller);
  }
}

template <bool UsesVectors, int Rank, KernelCaller Caller, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_place([[maybe_unused]] const Caller& caller,
                                                const Coordinates<Rank>& extents,
                                                const Visit& visit) {
  if constexpr (std::same_as<Caller, ThisThread>) {
    visit_alone<UsesVectors, Rank>(extents, visit);
  } else {
    KOKKOS_IF_ON_HOST(
        (if (caller.team_size() == 1) return visit_alone<UsesVectors, Rank>(extents, visit);))
    Kokkos::parallel_for(Kokkos::TeamVectorRange(caller, count_indices<Rank>(extents, ~0U)),
                         [&](std::int64_t number) {
                           Coordinates<Rank> index;
                           unflatten<Rank>(number, extents, ~0U, index);
                           visit(index);
                         });
  }
}

/// Calls `visit(load(index), index)` at each place.
template <int Rank, class Team, class Load, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_loaded_place(const Team& team,
                                                       const Coordinates<Rank>& extents,
                                                       const Load& load, const Visit& visit) {
  const LoadBatchesFor<Rank, decltype(load(extents))> batches{count_indices<Rank>(extents, ~0U)};
  const auto place = [&](std::int64_t number) {
    Coordinates<Rank> index;
    unflatten<Rank>(number, extents, ~0U, index);
    return index;
  };
  Kokkos::parallel_for(Kokkos::TeamVectorRange(team, batches.count()), [&](std::int64_t batch) {
    batches.run(
        batch, [&](std::int64_t number) { return load(place(number)); },
        [&](const auto& loaded, std::int64_t number) { visit(loaded, place(number)); });
  });
}

template <int Rank>
KOKKOS_FORCEINLINE_FUNCTION Coordinates<Rank> reversed_if(bool reverses,
                                                          const Coordinates<Rank>& index) {
  Coordinates<Rank> result;
  KUFUNC_UNROLL
  for (int axis = 0; axis < Rank; ++axis)
    result[axis] = reverses ? index[Rank - 1 - axis] : index[axis];
  return result;
}

template <class Functor, class Loop, class Args, class Inputs, class Index>
KOKKOS_FORCEINLINE_FUNCTION void check_exponent([[maybe_unused]] const char* name,
                                                [[maybe_unused]] const Inputs& inputs,
                                                [[maybe_unused]] const Index& index) {
  if constexpr (ChecksExponent<Functor, Loop> && !Args::template has<Option::unchecked>) {
    if (convert<typename Loop::Inputs::template At<1>>(get<1>(inputs)(index)) < 0)
      abort_call("%s: integers to negative integer powers are not allowed\n", name);
  }
}

template <class Args, class Output, std::size_t... I, class Inputs, class Written, class Extents>
KOKKOS_FORCEINLINE_FUNCTION void check_inputs_apart(const char* name,
                                                    std::index_sequence<I...> /*positions*/,
                                                    const Inputs& inputs, const Written& output,
                                                    const Extents& extents) {
  (check_input_apart<ChecksOverlap<Args, typename Args::Inputs::template At<I>, Output>>(
       name, int{I}, get<I>(inputs), output, extents),
   ...);
}

/// Whether an operand calls vector math, or a user's functor that might.
template <class X>
inline constexpr bool may_use_vector_math = false;
template <class Node, class Values, ResultHints Hints>
inline constexpr bool may_use_vector_math<Lazy<Node, Values, Hints>> =
    (Node::traits & (has_batches | is_opaque)) != 0;

template <class Loop, class Functor, class Args, std::size_t... I, std::size_t... O,
          class... Arrays>
KOKKOS_FORCEINLINE_FUNCTION void run_in_kernel(
    const char* name, const Functor& functor, const Args& args,
    std::index_sequence<I...> /*inputs*/,
    const IndexedTuple<std::index_sequence<O...>, Arrays...>& arrays) {
  using In = Loop::Inputs;
  constexpr int own_rank = rank_of<typename TypeList<Arrays...>::template At<0>>;
  constexpr int rank = own_rank > 0 ? own_rank : 1;
  const KernelShape<rank> shape(name, get<0>(arrays), !Args::template has<Option::unchecked>);
  const auto inputs = tuple_of(shape.template bind<typename In::template At<I>>(
      under_rule<Functor, typename In::template At<I>, I>(args.template input<I>()),
      {Role::input, I})...);
  const auto outputs = tuple_of(shape.template bind<void>(get<O>(arrays), {Role::output, O})...);
  const auto mask = shape.bind_mask(args);
  using Positions = std::index_sequence<I...>;
  (check_inputs_apart<Args, Arrays>(name, Positions{}, inputs, get<O>(outputs), shape.extents()),
   ...);
  const LoopFunction<Functor, Loop> function{functor};

  // Neighbouring threads take neighbouring elements of the first output.
  const Coordinates<rank>& strides = get<0>(outputs).strides;
  const bool is_column_major =
      strides[0] != 0 && Kokkos::abs(strides[0]) < Kokkos::abs(strides[rank - 1]);
  // A team's call is long, and its places are independent even if it works in place.
  constexpr bool repays_vectors =
      !Args::template has<Option::where> &&
      (!std::same_as<typename Args::Space, ThisThread> ||
       LoopFunction<Functor, Loop>::offers_batch || !ufunc_traits<Functor>::is_builtin ||
       (may_use_vector_math<typename Args::Inputs::template At<I>> || ...));
  constexpr bool maps_rows =
      repays_vectors && sizeof...(O) == 1 && !ChecksExponent<Functor, Loop> &&
      (Builtin<typename In::template At<I>> && ... &&
       Builtin<typename Loop::Outputs::template At<0>>) &&
      (is_stored_number<std::remove_cvref_t<decltype(get<I>(inputs))>> && ... &&
       is_stored_number<std::remove_cvref_t<decltype(get<0>(outputs))>>);
  KOKKOS_IF_ON_HOST((if constexpr (maps_rows) {
    if (is_alone(*args.exec) &&
        try_map_rows(function, shape.extents(), is_column_major ? 0 : rank - 1, get<0>(outputs),
                     get<I>(inputs)...))
      return;
  }))
  const Coordinates<rank> extents = reversed_if<rank>(is_column_major, shape.extents());
  const auto compute = [&](const auto& sources, const Coordinates<rank>& visited) {
    // Not const: g++ 12 keeps a const aggregate in memory, and then cannot vectorise.
    Coordinates<rank> index = reversed_if<rank>(is_column_major, visited);
    if (Args::template has<Option::where> && !mask(index)) return;
    check_exponent<Functor, Loop, Args>(name, sources, index);
    auto results = function(convert<typename In::template At<I>>(get<I>(sources)(index))...);
    ((get<O>(outputs)(index) = convert<ValueOf<Arrays>>(get<O>(results))), ...);
  };
  if constexpr (TeamLoadsAhead<Args>) {
    if (!is_host_team_of_one(*args.exec) &&
        (suits_batches<typename Args::Inputs::template At<I>, rank>(get<I>(inputs)) && ...) &&
        (suits_batches<Arrays, rank>(get<O>(outputs)) && ...)) {
      const auto load = [&](const Coordinates<rank>& visited) {
        const Coordinates<rank> index = reversed_if<rank>(is_column_major, visited);
        return tuple_of(KernelScalar<typename In::template At<I>>{
            convert<typename In::template At<I>>(get<I>(inputs)(index))}...);
      };
      return for_each_loaded_place<rank>(*args.exec, extents, load, compute);
    }
  }
  for_each_place<(repays_vectors && !maps_rows), rank>(
      *args.exec, extents, [&](const Coordinates<rank>& visited) { compute(inputs, visited); });
}

template <class Args>
concept KernelArguments = ElementwiseArguments<Args> && RunsInKernel<Args>;

template <class Loops, class Args>
concept WellFormedInKernel = WellFormed<Loops, Args> && FitsItsOutputs<Args>;

/// The loop of a call; void after an error.
template <class Functor, class Listed, class Args>
consteval auto find_kernel_loop() {
  if constexpr (KernelArguments<Args>) {
    using Loops = LoopsOfCall<Functor, Listed, Args>;
    if constexpr (WellFormedInKernel<Loops, Args>) {
      return checked_loop<Functor, Loops, Args, Casting::same_kind>();
    } else {
      return std::type_identity<void>{};
    }
  } else {
    return std::type_identity<void>{};
  }
}

template <class Functor, class Listed, class Args>
using KernelLoop = decltype(find_kernel_loop<Functor, Listed, Args>())::type;

template <class Listed, class Functor, class Args>
KOKKOS_FORCEINLINE_FUNCTION void call_in_kernel(const char* name, const Functor& functor,
                                                const Args& args) {
  using Loop = KernelLoop<Functor, Listed, Args>;
  if constexpr (!std::is_void_v<Loop>) {
    run_in_kernel<Loop>(name, functor, args, std::make_index_sequence<Args::Inputs::size>{},
                        args.template option<Option::out>()->arrays);
  }
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
