#include <kufunc/core/text.hpp>
#include <kufunc/types/detail/choose_loop.hpp>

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
    text += concat(loop == 0 ? "; its loops are " : "; ", dtypes_of_loop(table, loop));
  }
  return text;
}

}  // namespace

LoopDTypes dtypes_of_loop(const LoopTable& table, std::size_t loop) {
  const auto publish = [](std::span<const DType> dtypes) {
    std::vector<DType> result(dtypes.size());
    std::ranges::transform(dtypes, result.begin(),
                           [](DType d) { return std::min(d, DType::user); });
    return result;
  };
  return {publish(table.inputs(loop)), publish(table.outputs(loop))};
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

std::string kufunc::to_string(const LoopDTypes& loop) {
  using detail::concat;
  const std::string outputs = detail::comma_separated(loop.outputs);
  return concat("(", detail::comma_separated(loop.inputs), ") -> ",
                loop.outputs.size() == 1 ? outputs : concat("(", outputs, ")"));
}
