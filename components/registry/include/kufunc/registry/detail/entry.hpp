#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/registry/run_time_options.hpp>
#include <kufunc/types/resolution.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kufunc::detail {

/// A ufunc or gufunc with its type erased: its description, and tables of launch functions that
/// were compiled for one execution space.
struct RegistryEntry {
  RegistryEntry(std::string_view entry_name, const LoopTable& table,
                std::shared_ptr<const void> state);
  RegistryEntry(std::string_view entry_name, GufuncRules rules, std::shared_ptr<const void> state);

  std::string name;
  std::string signature;
  std::vector<LoopDTypes> dtypes;  ///< of each loop
  std::shared_ptr<const void> functor;

  // A ufunc has these.
  std::span<const ErasedLoop> loops;
  std::span<const MethodLoop> methods;
  MethodRules method_rules{};
  std::optional<AnyOperand> identity;
  std::shared_ptr<const void> identity_owner;  ///< keeps what `method_rules` points to

  // A gufunc has these instead.
  std::optional<GufuncRules> gufunc;
  std::span<const SliceLaunch> slices;
};

/// Allocates a result in the entry's memory space, and adds it to the call.
using AddResult = std::function<void(Call& call, DType dtype, const Shape& shape)>;

void call_entry(const RegistryEntry& entry, Method method, Executor exec,
                std::span<const AnyOperand> inputs, const Options& options, const AddResult& add);

Resolution resolve_entry(const RegistryEntry& entry, std::span<const AnyOperand> inputs,
                         const Options& options);

}  // namespace kufunc::detail
