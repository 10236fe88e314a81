#pragma once

#include <kufunc/backend/hints.hpp>
#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/core/uninitialized.hpp>
#include <kufunc/ufunc/detail/nodes.hpp>

#include <algorithm>
#include <cstdint>

KUFUNC_BEGIN_VECTOR_LOOPS

// On a host, built-ins reach vector math through their functor's `batch`. So the steps from there
// to the root run one at a time, on buffers on the stack. Whatever is below them stays fused.
namespace kufunc::detail {

inline constexpr std::int64_t batch_length = HostTuning::Map::batch_length;

/// A step that has a `batch`, or has one below it.
template <class Node>
concept RunsInBatches = (Node::traits & has_batches) != 0 && requires { typename Node::Function; };

template <std::size_t First, class Node, class Sources, class Out>
void run_batch(const Node& step, const Sources& sources, Out* target, std::int64_t count);

template <class T>
class Batch {
 public:
  template <std::size_t First, class Node, std::size_t... I, class... In>
  const T* read(
      const Node& node,
      [[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, const In*...>& sources,
      std::int64_t count) {
    if constexpr (std::same_as<Node, Leaf<T>>) {
      return get<First>(sources);
    } else if constexpr (RunsInBatches<Node>) {
      run_batch<First>(node, sources, buffer_.items, count);
    } else {
      if constexpr (Node::Leaves::size > 0) (read_ahead(get<I>(sources), count), ...);
      for (std::int64_t i = 0; i < count; ++i) {
        Tuple<In...> leaves{{get<I>(sources)[i]}...};
        buffer_.items[i] = convert<T>(node.template value<First>(leaves));
      }
    }
    return buffer_.items;
  }

  /// Has `compute(T*)` produce the values of `target`.
  template <class Out, class Compute>
  void write(Out* target, std::int64_t count, const Compute& compute) {
    if constexpr (std::same_as<Out, T>) {
      compute(target);
    } else {
      compute(buffer_.items);
      for (std::int64_t i = 0; i < count; ++i) target[i] = convert<Out>(buffer_.items[i]);
    }
  }

 private:
  Uninitialized<T, batch_length> buffer_;
};

template <class Functor, class Loop, class Out, class... In>
void apply_to_batch(const LoopFunction<Functor, Loop>& function, Out* result, std::int64_t count,
                    const In*... inputs) {
  if constexpr (LoopFunction<Functor, Loop>::offers_batch) {
    Functor::batch(result, count, inputs...);
  } else {
    KUFUNC_INDEPENDENT_ITERATIONS
    for (std::int64_t i = 0; i < count; ++i) result[i] = get<0>(function(inputs[i]...));
  }
}

template <std::size_t First, class Node, class Sources, class Out>
void run_batch(const Node& step, const Sources& sources, Out* target, std::int64_t count) {
  [&]<std::size_t... I, class... In>(std::index_sequence<I...>, TypeList<In...>) {
    Tuple<Batch<In>...> inputs;
    Batch<std::remove_cvref_t<decltype(get<0>(step.function(std::declval<In>()...)))>> output;
    output.write(target, count, [&](auto* result) {
      apply_to_batch(step.function, result, count,
                     get<I>(inputs).template read<First + Node::template offset<I>>(
                         get<I>(step.nodes), sources, count)...);
    });
  }(std::make_index_sequence<Node::Inputs::size>{}, typename Node::Inputs{});
}

template <class Root, std::size_t... I, class... In, class Out>
void run_in_batches(
    const Root& root,
    [[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, const In*...>& sources,
    Out* target, std::int64_t count) {
  for (std::int64_t first = 0; first < count; first += batch_length) {
    run_batch<0>(root, Tuple<const In*...>{{get<I>(sources) + first}...}, target + first,
                 std::min(batch_length, count - first));
  }
}

}  // namespace kufunc::detail

KUFUNC_END_VECTOR_LOOPS
