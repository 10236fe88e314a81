#include <kufunc/registry/builtins.hpp>

#include <algorithm>
#include <utility>

#include "routine_call.hpp"
#include "routine_entries.hpp"

// An entry's call with `skip_nan` is rewritten as a typed one is, in nan_skipping.hpp, but what
// that computes lazily is stored here.
namespace kufunc::detail {
namespace {

template <class Space>
const RegistryEntry& builtin_named(std::string_view name) {
  return *std::ranges::find(builtin_table(RunsOnHost<Space>), name, &RegistryEntry::name);
}

/// Returns the values and the options of a call that gives the same without `skip_nan`.
template <class Space>
std::pair<AnyOperand, Options> without_nan(const RoutineCall<Space>& call,
                                           const RegistryEntry& entry, Method method,
                                           Options options) {
  const auto apply = [&](std::string_view name, const std::vector<AnyOperand>& inputs,
                         const Options& given) {
    call_entry(builtin_named<Space>(name), Method::call, call.executor, inputs, given, {});
  };
  const AnyOperand& x = call.inputs[0];
  const AnyOperand is_number = call.allocate(DType::bool_, x.shape());
  apply("equal", {x, x}, {.out = {is_number}});
  if (entry.identity) {
    const AnyOperand replaced = call.allocate(x.dtype(), x.shape());
    copy_operand(call.executor, *entry.identity, replaced);
    apply("copy", {x}, {.out = {replaced}, .where = is_number});
    return {replaced, options};
  }
  if (method != Method::reduce) {
    throw TypeError(concat(call.name, ": a scan that skips NaN needs a ufunc that has an identity,",
                           " or minimum or maximum"));
  }
  if (options.where) {
    require_bools(call.name, "the mask", *options.where);
    apply("logical_and", {is_number, *options.where}, {.out = {is_number}});
  }
  options.where = is_number;
  return {x, options};
}

}  // namespace

void call_method_without_nan(const RegistryEntry& entry, Method method,
                             const RoutineRequest& request, const AddResult& add) {
  Options plain = request.options;
  plain.skip_nan = false;
  if (kind_of(request.inputs[0].dtype()) < Kind::real)
    return call_entry(entry, method, request.executor, request.inputs, plain, add);
  with_instance(request.executor, [&]<class Space>(const Space& exec) {
    if (entry.name == "minimum" || entry.name == "maximum") {
      RegistryEntry twin = builtin_named<Space>(entry.name == "minimum" ? "fmin" : "fmax");
      twin.name = entry.name;
      return call_entry(twin, method, request.executor, request.inputs, plain, add);
    }
    const auto [values, options] = request.on_every_rank(
        [&] { return without_nan(RoutineCall<Space>(request, exec), entry, method, plain); });
    call_entry(entry, method, request.executor, {&values, 1}, options, add);
  });
}

}  // namespace kufunc::detail
