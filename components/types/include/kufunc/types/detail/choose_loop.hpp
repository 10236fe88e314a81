#pragma once

#include <kufunc/core/array_ref.hpp>
#include <kufunc/types/detail/promotion.hpp>
#include <kufunc/types/resolution.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

// The one implementation of loop choice. A typed call evaluates it when it is compiled, and a call
// with run-time types when it runs.
namespace kufunc::detail {

/// Where one of NumPy's ufuncs departs from the general rules.
enum class Rule : std::uint8_t {
  none,
  integers_as_float64,  ///< divide: bools and integers run the float64 loop
  refuses_bool,         ///< subtract and others: inputs that are all bool are an error
  truth_values,         ///< logical functions: inputs of unlike types run the bool loop
  exact_literals,       ///< comparisons: an integer scalar need not fit the other operand's type
  widens_reductions,    ///< add, multiply: bools and narrow integers are reduced in 64 bits
  checks_exponent,      ///< power: a negative integer exponent is an error
  clamps_bounds,        ///< clip: an integer scalar may lie beyond the type on its own side
};

/// A ufunc's loops in the order listed, each as its input dtypes followed by its output dtypes.
/// The values from `DType::user` upward tell the user types of one table apart.
struct LoopTable {
  std::size_t input_count = 0;
  std::size_t output_count = 0;
  std::span<const DType> dtypes;
  Rule rule = Rule::none;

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

/// Replaces the dtypes that the inputs stand for where the table's rule says so. Returns false if
/// the rule refuses them.
constexpr bool apply_rule(Rule rule, const CallTypes& call, std::span<DType> settled) {
  const auto all_up_to = [&](Kind kind) {
    return std::all_of(settled.begin(), settled.end(),
                       [&](DType dtype) { return kind_of(dtype) <= kind; });
  };
  if (rule == Rule::truth_values && all_up_to(Kind::complex)) {
    const auto like_first = [&](InputType input) {
      return !input.weak && input.dtype == settled[0];
    };
    if (!std::all_of(call.inputs.begin(), call.inputs.end(), like_first))
      std::fill(settled.begin(), settled.end(), DType::bool_);
  }
  if (call.forced) return true;
  if (rule == Rule::integers_as_float64 && all_up_to(Kind::signed_integer)) {
    std::fill(settled.begin(), settled.end(), DType::float64);
  }
  return rule != Rule::refuses_bool || !all_up_to(Kind::boolean);
}

/// How much a loop narrows the inputs: how many it narrows, and then by how many bytes.
constexpr std::pair<int, int> narrowing(const LoopTable& table, const CallTypes& call,
                                        std::size_t loop) {
  std::pair<int, int> loss;
  for (std::size_t i = 0; i < table.input_count; ++i) {
    const DType to = table.inputs(loop)[i];
    if (can_pass(call.inputs[i], to, Casting::safe)) continue;
    ++loss.first;
    loss.second += std::max(size_of(call.inputs[i].dtype) - size_of(to), 0);
  }
  return loss;
}

/// The first loop with the forced result that narrows the inputs least, of those that `rule`
/// allows.
constexpr std::optional<std::size_t> least_narrowing(const LoopTable& table, const CallTypes& call,
                                                     Casting rule) {
  std::optional<std::size_t> best;
  for (std::size_t loop = 0; loop < table.size(); ++loop) {
    bool fits = table.outputs(loop)[0] == call.forced;
    for (std::size_t i = 0; fits && i < table.input_count; ++i)
      fits = can_pass(call.inputs[i], table.inputs(loop)[i], rule);
    if (fits && (!best || narrowing(table, call, loop) < narrowing(table, call, *best)))
      best = loop;
  }
  return best;
}

/// Neither the outputs nor the casting rule has a say in which loop is found.
constexpr std::optional<std::size_t> find_loop(const LoopTable& table, const CallTypes& call) {
  std::array<DType, max_operands> settled{};
  for (std::size_t i = 0; i < table.input_count; ++i) settled[i] = settled_dtype(call.inputs, i);
  if (!apply_rule(table.rule, call, {settled.data(), table.input_count})) return std::nullopt;

  const auto first = [&](auto accepts) { return first_loop(table, call, accepts); };

  auto loop = first([&](std::size_t i, DType to) { return settled[i] == to; });
  if (!loop) loop = first([&](std::size_t i, DType to) { return can_cast(settled[i], to); });
  // For loops of mixed types, such as float(float, int): each weak scalar adopts its own slot.
  if (!loop)
    loop =
        first([&](std::size_t i, DType to) { return can_pass(call.inputs[i], to, Casting::safe); });
  if (loop || !call.forced) return loop;

  // As in NumPy, all inputs take the forced type, unless another loop would spare one of them.
  const auto uniform = first([&](std::size_t, DType to) { return to == *call.forced; });
  loop = least_narrowing(table, call, Casting::same_kind);
  if (uniform &&
      (!loop || narrowing(table, call, *uniform).first <= narrowing(table, call, *loop).first))
    return uniform;
  return loop ? loop : least_narrowing(table, call, Casting::unsafe);
}

/// Checks the conversions into and out of one loop against the call's casting rule.
constexpr LoopChoice check_casts(const LoopTable& table, const CallTypes& call, std::size_t loop) {
  using Fault = LoopChoice::Fault;
  const bool tests_truth = table.rule == Rule::truth_values && call.casting != Casting::no;
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (!can_pass(call.inputs[i], table.inputs(loop)[i],
                  tests_truth ? Casting::unsafe : call.casting)) {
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

/// Gives every user type as `DType::user`, since their codes mean nothing outside the table.
LoopDTypes dtypes_of_loop(const LoopTable& table, std::size_t loop);

/// Says what is wrong with a faulty choice; `operand` names the one that cannot be cast.
std::string describe_fault(const LoopTable& table, const CallTypes& call, LoopChoice choice,
                           std::string_view operand);

}  // namespace kufunc::detail
