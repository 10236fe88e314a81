#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/call/rank_exchange.hpp>
#include <kufunc/registry/run_time_options.hpp>
#include <kufunc/types/resolution.hpp>

#include <any>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kufunc::detail {

/// What a routine is asked to do. It refers to the caller's values.
struct RoutineRequest {
  std::string_view name;
  Executor executor;
  std::span<const AnyOperand> inputs;
  const Options& options;

  auto on_every_rank(const auto& make) const {
    return made_or_failed_together(options.over ? &*options.over : nullptr, name, make);
  }
};

/// A function that is made of several calls, such as `sort`, and so has no loops of its own.
struct Routine {
  Method method;  ///< whose options it takes
  std::size_t least_inputs;
  std::size_t most_inputs;
  std::size_t output_count;  ///< 0 if the inputs decide
  /// Gives a vector of AnyViews in the memory of the request's instance.
  std::any (*run)(const RoutineRequest& request);
  Abilities abilities{};
  OptionSet own_options{};  ///< beyond the method's
};

/// Allocates a result in the entry's memory space, and adds it to the call.
using AddResult = std::function<void(Call& call, DType dtype, const Shape& shape)>;

/// A ufunc or gufunc with its type erased: its description, and tables of launch functions that
/// were compiled for one execution space.
struct RegistryEntry {
  RegistryEntry(std::string_view entry_name, const LoopTable& table,
                std::shared_ptr<const void> state);
  RegistryEntry(std::string_view entry_name, GufuncRules rules, std::shared_ptr<const void> state);
  RegistryEntry(std::string_view entry_name, std::string_view parameters,
                const Routine& definition);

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
  /// Makes a reduction or a scan that has `skip_nan`. It needs other entries, so only a built-in
  /// has it.
  void (*call_without_nan)(const RegistryEntry& entry, Method method, const RoutineRequest& request,
                           const AddResult& add) = nullptr;

  // A gufunc has these instead.
  std::optional<GufuncRules> gufunc;
  std::span<const SliceLaunch> slices;

  std::optional<Routine> routine;
};

void call_entry(const RegistryEntry& entry, Method method, Executor exec,
                std::span<const AnyOperand> inputs, const Options& options, const AddResult& add);

std::any call_routine(const RegistryEntry& entry, Method method, Executor exec,
                      std::span<const AnyOperand> inputs, const Options& options);

Resolution resolve_entry(const RegistryEntry& entry, std::span<const AnyOperand> inputs,
                         const Options& options);

}  // namespace kufunc::detail
