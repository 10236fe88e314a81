#include <kufunc/registry/detail/resolution.hpp>
#include <kufunc/views/detail/text.hpp>

#include <vector>

namespace kufunc::detail {
namespace {

std::string describe(InputType input) {
  if (!input.weak) return std::string(to_string(input.dtype));
  switch (kind_of(input.dtype)) {
    case Kind::boolean: return "a bool scalar";
    case Kind::real: return "a real scalar";
    case Kind::complex: return "a complex scalar";
    default: return "an integer scalar";
  }
}

std::string describe_missing_loop(const LoopTable& table, const CallTypes& call) {
  std::vector<std::string> inputs(call.inputs.size());
  std::ranges::transform(call.inputs, inputs.begin(), describe);
  std::string text = concat("no loop takes (", comma_separated(inputs), ")");
  if (call.forced) text += concat(" and gives ", *call.forced);
  for (std::size_t loop = 0; loop < table.size(); ++loop) {
    text += concat(loop == 0 ? "; its loops are " : "; ", describe_loop(table, loop));
  }
  return text;
}

}  // namespace

std::string describe_loop(const LoopTable& table, std::size_t loop) {
  const std::string outputs = comma_separated(table.outputs(loop));
  return concat("(", comma_separated(table.inputs(loop)), ") -> ",
                table.output_count == 1 ? outputs : concat("(", outputs, ")"));
}

std::string describe_fault(const LoopTable& table, const CallTypes& call, LoopChoice choice,
                           std::string_view operand) {
  if (choice.fault == LoopChoice::Fault::no_loop) return describe_missing_loop(table, call);
  const std::size_t i = choice.operand;
  if (choice.fault == LoopChoice::Fault::input_cast) {
    return concat(operand, " is ", describe(call.inputs[i]), ", which casting::", call.casting,
                  " does not convert to the loop's ", table.inputs(choice.loop)[i]);
  }
  return concat(operand, " is ", call.outputs[i], ", to which casting::", call.casting,
                " does not convert the loop's ", table.outputs(choice.loop)[i]);
}

}  // namespace kufunc::detail
