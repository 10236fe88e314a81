#pragma once

#include <kufunc/ufunc/detail/nodes.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

// On a host, a functor may offer `batch(result, count, inputs...)` for whole arrays, which is how
// built-ins reach vector math. Whatever needs converting passes through the stack.
namespace kufunc::detail {

inline constexpr std::int64_t batch_length = 1024;

template <class Functor, class Out, class... In>
consteval bool offers_batch(TypeList<In...> /*inputs*/) {
  return requires(Out* result, const In*... inputs) {
    Functor::batch(result, batch_length, inputs...);
  };
}

template <class Root>
inline constexpr bool has_batches = false;

template <class Functor, class Loop, class... Nodes>
inline constexpr bool has_batches<Step<Functor, Loop, Nodes...>> =
    offers_batch<Functor, typename Loop::Outputs::template At<0>>(typename Loop::Inputs{});

template <class T>
class Batch {
 public:
  Batch() {}  // NOLINT(modernize-use-equals-default): the buffer is left uninitialised

  /// A node's values from index `first` on.
  template <class Node, std::size_t... I, class... In>
  const T* read(
      const Node& node,
      [[maybe_unused]] const IndexedTuple<std::index_sequence<I...>, const In*...>& sources,
      [[maybe_unused]] std::int64_t first, std::int64_t count) {
    if constexpr (is_leaf<Node> &&
                  std::same_as<std::invoke_result_t<Node, Tuple<In...>>, const T&>) {
      return node(sources) + first;
    } else {
      for (std::int64_t i = 0; i < count; ++i) {
        buffer_[i] = convert<T>(node(Tuple<In...>{{get<I>(sources)[first + i]}...}));
      }
      return buffer_;
    }
  }

  /// Has `compute(T*)` produce the values of `target`.
  template <class Out, class Compute>
  void write(Out* target, std::int64_t count, const Compute& compute) {
    if constexpr (std::same_as<Out, T>) {
      compute(target);
    } else {
      compute(buffer_);
      for (std::int64_t i = 0; i < count; ++i) target[i] = convert<Out>(buffer_[i]);
    }
  }

 private:
  T buffer_[batch_length];
};

template <class Functor, class Loop, class... Nodes, std::size_t... I, class Sources, class Out>
void run_in_batches(const Step<Functor, Loop, Nodes...>& step, std::index_sequence<I...> /*inputs*/,
                    const Sources& sources, Out* target, std::int64_t count) {
  Tuple<Batch<typename Loop::Inputs::template At<I>>...> inputs;
  Batch<typename Loop::Outputs::template At<0>> output;
  for (std::int64_t first = 0; first < count; first += batch_length) {
    const std::int64_t length = std::min(batch_length, count - first);
    output.write(target + first, length, [&](auto* result) {
      Functor::batch(result, length,
                     get<I>(inputs).read(get<I>(step.nodes), sources, first, length)...);
    });
  }
}

}  // namespace kufunc::detail
