#pragma once

#include <kufunc/call/call_options.hpp>
#include <kufunc/types/detail/choose_loop.hpp>

#include <array>
#include <optional>

// The loop of a reduction, scan or scatter, which must give the type that it takes. Like the
// elementwise choice, it is made by the compiler for a typed call.
namespace kufunc::detail {

struct MethodTypes {
  Method method;
  InputType values;
  std::optional<DType> output;  ///< `out`, or the target of `at`
  std::optional<DType> forced;
  Casting casting = Casting::same_kind;
  bool has_variable =
      false;  ///< `out` is a variable, which is checked and must not narrow the loop
};

constexpr bool is_closed(const LoopTable& table, std::size_t loop) {
  return table.inputs(loop)[0] == table.outputs(loop)[0] &&
         table.inputs(loop)[1] == table.outputs(loop)[0];
}

/// NumPy sums and multiplies bools and narrow integers in 64 bits.
constexpr DType widened(DType dtype) {
  if (kind_of(dtype) > Kind::signed_integer) return dtype;
  return kind_of(dtype) == Kind::unsigned_integer ? DType::uint64 : DType::int64;
}

constexpr std::optional<std::size_t> find_closed_loop(const LoopTable& table,
                                                      const MethodTypes& call) {
  const auto for_inputs = [&](InputType first, InputType second, std::optional<DType> forced) {
    const auto loop = find_loop(table, {std::array{first, second}, {}, forced});
    return loop && is_closed(table, *loop) ? loop : std::nullopt;
  };
  const auto forced =
      table.rule == Rule::truth_values ? call.forced.value_or(DType::bool_) : call.forced;
  if (forced) return for_inputs({*forced}, {*forced}, forced);
  if (call.output) {
    const auto loop = for_inputs({*call.output}, call.values, std::nullopt);
    if (loop || call.method == Method::at) return loop;
  }
  const bool widens = table.rule == Rule::widens_reductions;
  const InputType own{widens ? widened(call.values.dtype) : call.values.dtype};
  return for_inputs(own, own, std::nullopt);
}

/// A reducer's loops map an element's type to a result's, and `dtype` names the element's. As for a
/// ufunc, a wider `out` widens a loop that gives the type that it takes.
constexpr std::optional<std::size_t> find_reducer_loop(const LoopTable& table,
                                                       const MethodTypes& call) {
  const auto taking = [&](DType dtype) {
    return find_loop(table, {std::array{InputType{dtype}}, {}, std::nullopt});
  };
  const auto keeps_type = [&](std::optional<std::size_t> loop) {
    return loop && table.inputs(*loop)[0] == table.outputs(*loop)[0];
  };
  if (call.forced)
    return first_loop(table, {}, [&](std::size_t, DType dtype) { return dtype == call.forced; });

  const auto own = taking(call.values.dtype);
  if (!keeps_type(own) || !call.output) return own;
  const auto common =
      promote(std::array{call.values, InputType{*call.output}}, [](InputType) { return true; });
  const auto wider = common ? taking(*common) : std::nullopt;
  return keeps_type(wider) ? wider : own;
}

/// A table whose loops have one input is a reducer's.
constexpr LoopChoice choose_method_loop(const LoopTable& table, MethodTypes call) {
  using Fault = LoopChoice::Fault;
  const auto loop =
      table.input_count == 1 ? find_reducer_loop(table, call) : find_closed_loop(table, call);
  if (!loop) return {Fault::no_loop};
  const DType dtype = table.inputs(*loop)[0];
  // As in NumPy, naming a dtype asks for the conversion to it.
  const bool is_asked =
      (call.forced || table.rule == Rule::truth_values) && call.casting == Casting::same_kind;
  if (!can_pass(call.values, dtype, is_asked ? Casting::unsafe : call.casting))
    return {Fault::input_cast, *loop};
  if (call.output && !can_cast(table.outputs(*loop)[0], *call.output, call.casting))
    return {Fault::output_cast, *loop};
  if (call.has_variable && !call.forced && table.rule == Rule::widens_reductions &&
      is_integer(dtype)) {
    call.forced = widened(dtype);
    return {Fault::none, find_closed_loop(table, call).value_or(*loop)};
  }
  return {Fault::none, *loop};
}

}  // namespace kufunc::detail
