#pragma once

#include <kufunc/registry/detail/entry.hpp>
#include <kufunc/ufunc/detail/results.hpp>

#include <any>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kufunc {

namespace detail {

/// A parameter that takes a braced list of operands, or any range of them or of views.
class OperandList {
 public:
  OperandList(std::initializer_list<AnyOperand> operands)
      : span_(operands.begin(), operands.size()) {}

  template <std::ranges::input_range Range>
    requires std::convertible_to<std::ranges::range_reference_t<const Range>, AnyOperand>
  OperandList(const Range& operands) {
    if constexpr (std::convertible_to<const Range&, std::span<const AnyOperand>>) {
      span_ = operands;
    } else {
      converted_.assign(std::ranges::begin(operands), std::ranges::end(operands));
      span_ = converted_;
    }
  }

  OperandList(const OperandList&) = delete;
  OperandList& operator=(const OperandList&) = delete;

  std::span<const AnyOperand> span() const { return span_; }

 private:
  std::vector<AnyOperand> converted_;
  std::span<const AnyOperand> span_;
};

}  // namespace detail

/// A ufunc with its type erased: an entry of a Registry. Copies are cheap, and outlive the
/// registry.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class AnyUfunc {
  using Results = std::vector<AnyView<typename ExecutionSpace::memory_space>>;

 public:
  /// The entry must have been compiled for this space.
  explicit AnyUfunc(detail::RegistryEntry entry)
      : entry_(std::make_shared<const detail::RegistryEntry>(std::move(entry))) {}

  const std::string& name() const { return entry_->name; }
  const std::vector<LoopDTypes>& loops() const { return entry_->dtypes; }

  /// A routine, such as `sort`, has only a plain call, and no loops.
  bool is_routine() const { return entry_->routine.has_value(); }

  /// A routine may take more.
  std::size_t input_count() const {
    return entry_->routine ? entry_->routine->least_inputs : loops().front().inputs.size();
  }

  std::size_t max_input_count() const {
    return entry_->routine ? entry_->routine->most_inputs : input_count();
  }

  /// It is 0 for a routine whose inputs decide.
  std::size_t output_count() const {
    return entry_->routine ? entry_->routine->output_count : loops().front().outputs.size();
  }

  /// The core dimensions; "(),()->()" for an elementwise function of two inputs. A routine has its
  /// parameters instead.
  const std::string& signature() const { return entry_->signature; }

  const std::optional<AnyOperand>& identity() const { return entry_->identity; }
  bool is_reorderable() const { return entry_->method_rules.abilities.is_reorderable; }

  Resolution resolve(const detail::OperandList& inputs, const Options& options = {}) const {
    return detail::resolve_entry(*entry_, inputs.span(), options);
  }

  /// Returns the results, allocated in `exec`'s memory space, or none if `options.out` takes them.
  /// The space is deduced so that a braced list of inputs, such as `{2}`, cannot pass for one.
  template <std::same_as<ExecutionSpace> Space>
  Results operator()(const Space& exec, const detail::OperandList& inputs,
                     const Options& options = {}) const {
    return call(detail::Method::call, exec, inputs, options);
  }

  Results operator()(const detail::OperandList& inputs, const Options& options = {}) const {
    return (*this)(ExecutionSpace{}, inputs, options);
  }

  // The methods of a binary ufunc, whose inputs are as in a typed call. `at` returns no results.

  template <std::same_as<ExecutionSpace> Space>
  Results reduce(const Space& exec, const detail::OperandList& inputs,
                 const Options& options = {}) const {
    return call(detail::Method::reduce, exec, inputs, options);
  }
  Results reduce(const detail::OperandList& inputs, const Options& options = {}) const {
    return reduce(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Results accumulate(const Space& exec, const detail::OperandList& inputs,
                     const Options& options = {}) const {
    return call(detail::Method::accumulate, exec, inputs, options);
  }
  Results accumulate(const detail::OperandList& inputs, const Options& options = {}) const {
    return accumulate(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Results reduceat(const Space& exec, const detail::OperandList& inputs,
                   const Options& options = {}) const {
    return call(detail::Method::reduceat, exec, inputs, options);
  }
  Results reduceat(const detail::OperandList& inputs, const Options& options = {}) const {
    return reduceat(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Results at(const Space& exec, const detail::OperandList& inputs,
             const Options& options = {}) const {
    return call(detail::Method::at, exec, inputs, options);
  }
  Results at(const detail::OperandList& inputs, const Options& options = {}) const {
    return at(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Results outer(const Space& exec, const detail::OperandList& inputs,
                const Options& options = {}) const {
    return call(detail::Method::outer, exec, inputs, options);
  }
  Results outer(const detail::OperandList& inputs, const Options& options = {}) const {
    return outer(ExecutionSpace{}, inputs, options);
  }

 private:
  Results call(detail::Method method, const ExecutionSpace& exec, const detail::OperandList& inputs,
               const Options& options) const {
    if (is_routine())
      return std::any_cast<Results>(
          detail::call_routine(*entry_, method, &exec, inputs.span(), options));
    Results results;
    const auto allocate = [&](detail::Call& checked, DType dtype, const Shape& shape) {
      results.push_back(detail::allocate_any_view<typename ExecutionSpace::memory_space>(
          exec, checked.name, dtype, shape, detail::result_order(checked)));
      detail::add_result(checked, results.back());
    };
    detail::call_entry(*entry_, method, &exec, inputs.span(), options, allocate);
    return results;
  }

  std::shared_ptr<const detail::RegistryEntry> entry_;
};

}  // namespace kufunc
