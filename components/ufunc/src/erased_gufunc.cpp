#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/detail/gufunc/erased_gufunc.hpp>
#include <kufunc/ufunc/detail/operand_frame.hpp>

#include <utility>

namespace kufunc::detail {
namespace {

GufuncRequest read_request(std::string_view name, const Options& options) {
  if (options.all_axes || options.initial || options.include_initial) {
    throw TypeError(concat(name, ": a gufunc takes neither all_axes nor an initial value"));
  }
  if (options.reproducible || options.over)
    throw TypeError(concat(name, ": a gufunc takes neither reproducible nor ranks"));
  if (options.where) throw TypeError(concat(name, ": a gufunc takes no mask"));
  return {{options.dtype, options.casting},
          {options.axis ? &*options.axis : nullptr, options.axes, options.keepdims},
          std::nullopt};
}

}  // namespace

ErasedGufunc::ErasedGufunc(std::string_view name, GufuncRules definition,
                           std::span<const SliceLaunch> compiled, std::shared_ptr<const void> state)
    : rules(std::move(definition)), loops(compiled), functor(std::move(state)) {
  description.name = name;
  description.signature = rules.cores->text;
  for (std::size_t loop = 0; loop < loops.size(); ++loop)
    description.loops.push_back(rules.dtypes(loop));
}

Resolution ErasedGufunc::resolve(std::span<const AnyOperand> inputs, const Options& options) const {
  const GufuncRequest request = read_request(description.name, options);
  check_operand_counts(description, inputs, options.out);
  OperandFrame frame(description.name, std::monostate{}, inputs, options);
  return GufuncCall(frame.call(), rules, request).resolution();
}

void ErasedGufunc::call(Verb verb, Executor exec, std::span<const AnyOperand> inputs,
                        const Options& options, const AllocateResult& allocate) const {
  if (verb != Verb::call) throw TypeError(concat(description.name, ": a gufunc has no methods"));
  const GufuncRequest request = read_request(description.name, options);
  check_operand_counts(description, inputs, options.out);
  OperandFrame frame(description.name, exec, inputs, options);
  const GufuncCall checked(frame.call(), rules, request);
  for (std::size_t o = options.out.size(); o < rules.cores->output_count; ++o) {
    frame.add_result(allocate(frame.call(), checked.result_dtype(o), checked.result_shape(o)));
  }
  checked.run(loops[checked.loop()], functor.get());
}

}  // namespace kufunc::detail
