#pragma once

#include <kufunc/registry/detail/promotion.hpp>
#include <kufunc/views/detail/array_ref.hpp>

#include <array>
#include <optional>
#include <span>
#include <string_view>

// The one implementation of loop choice. A typed call evaluates it when it is compiled, and a call
// with run-time types when it runs.
namespace kufunc::detail {

/// A ufunc's loops in the order listed, each as its input dtypes followed by its output dtypes.
/// The values from `DType::user` upward tell the user types of one table apart.
struct LoopTable {
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  std::span<const DType> dtypes;

  constexpr std::size_t size() const { return dtypes.size() / (input_count + output_count); }
  constexpr std::span<const DType> inputs(std::size_t loop) const {
    return dtypes.subspan(loop * (input_count + output_count), input_count);
  }
  constexpr std::span<const DType> outputs(std::size_t loop) const {
    return dtypes.subspan(loop * (input_count + output_count) + input_count, output_count);
  }
};

/// The types of one call.
struct CallTypes {
  std::span<const InputType> inputs;
  std::span<const DType> outputs;  ///< empty if the results are to be allocated
  std::optional<DType> forced;     ///< the `dtype` option, which fixes the first result's type
  Casting casting = Casting::same_kind;
};

struct LoopChoice {
  enum class Fault : std::uint8_t { none, no_loop, input_cast, output_cast };

  Fault fault = Fault::none;
  std::size_t loop = 0;
  std::size_t operand = 0;  ///< which input or output cannot be cast
};

/// The first loop with the forced result, if any, whose every input type `accepts(i, type)`.
template <class Predicate>
constexpr std::optional<std::size_t> first_loop(const LoopTable& table, const CallTypes& call,
                                                Predicate accepts) {
  for (std::size_t loop = 0; loop < table.size(); ++loop) {
    bool fits = !call.forced || table.outputs(loop)[0] == *call.forced;
    for (std::size_t i = 0; fits && i < table.input_count; ++i) {
      fits = accepts(i, table.inputs(loop)[i]);
    }
    if (fits) return loop;
  }
  return std::nullopt;
}

/// Neither the outputs nor the casting rule has a say in which loop is found.
constexpr std::optional<std::size_t> find_loop(const LoopTable& table, const CallTypes& call) {
  std::array<DType, max_operands> settled{};
  for (std::size_t i = 0; i < table.input_count; ++i) settled[i] = settled_dtype(call.inputs, i);

  const auto first = [&](auto accepts) { return first_loop(table, call, accepts); };
  const auto first_under = [&](Casting rule) {
    return first([&](std::size_t i, DType to) { return can_pass(call.inputs[i], to, rule); });
  };

  auto loop = first([&](std::size_t i, DType to) { return settled[i] == to; });
  if (!loop) loop = first([&](std::size_t i, DType to) { return can_cast(settled[i], to); });
  // For loops of mixed types, such as float(float, int): each weak scalar adopts its own slot.
  if (!loop) loop = first_under(Casting::safe);
  if (loop || !call.forced) return loop;

  loop = first([&](std::size_t, DType to) { return to == *call.forced; });
  if (!loop) loop = first_under(Casting::same_kind);
  return loop ? loop : first_under(Casting::unsafe);
}

/// Checks the conversions into and out of one loop against the call's casting rule.
constexpr LoopChoice check_casts(const LoopTable& table, const CallTypes& call, std::size_t loop) {
  using Fault = LoopChoice::Fault;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (!can_pass(call.inputs[i], table.inputs(loop)[i], call.casting)) {
      return {Fault::input_cast, loop, i};
    }
  }
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    if (!can_cast(table.outputs(loop)[i], call.outputs[i], call.casting)) {
      return {Fault::output_cast, loop, i};
    }
  }
  return {Fault::none, loop};
}

constexpr LoopChoice choose_loop(const LoopTable& table, const CallTypes& call) {
  const auto loop = find_loop(table, call);
  return loop ? check_casts(table, call, *loop) : LoopChoice{LoopChoice::Fault::no_loop};
}

/// Formats as "(float32, float32) -> float32".
std::string describe_loop(const LoopTable& table, std::size_t loop);

/// Says what is wrong with a faulty choice; `operand` names the one that cannot be cast.
std::string describe_fault(const LoopTable& table, const CallTypes& call, LoopChoice choice,
                           std::string_view operand);

}  // namespace kufunc::detail
