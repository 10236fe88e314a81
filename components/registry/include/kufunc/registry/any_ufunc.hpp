#pragma once

#include <kufunc/registry/any_operand.hpp>
#include <kufunc/types/casting.hpp>
#include <kufunc/types/ranks.hpp>
#include <kufunc/types/resolution.hpp>

#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace kufunc {

/// A call's options as values, as in `{.out = {result}, .casting = Casting::unsafe}`.
struct Options {
  std::vector<AnyOperand> out{};
  std::optional<AnyOperand> where{};
  std::optional<DType> dtype{};
  Casting casting = Casting::same_kind;
  bool no_copy = false;
  bool unchecked = false;
  std::optional<Shape> axis{};
  std::optional<std::vector<Shape>> axes{};
  bool keepdims = false;
  bool all_axes = false;
  std::optional<AnyOperand> initial{};
  bool include_initial = false;
  bool reproducible = false;
  std::optional<Ranks> over{};
};

namespace detail {

/// What an entry is asked to do.
enum class Verb : std::uint8_t { call, reduce, accumulate, reduceat, at, outer };

struct Description {
  std::string name;
  std::string signature;
  std::vector<LoopDTypes> loops;
  std::optional<AnyOperand> identity;
  bool reorderable = false;
};

template <class ExecutionSpace>
class Callable {
 public:
  using Results = std::vector<AnyView<typename ExecutionSpace::memory_space>>;

  virtual ~Callable() = default;
  virtual const Description& description() const = 0;
  virtual Resolution resolve(std::span<const AnyOperand> inputs, const Options& options) const = 0;
  virtual Results call(Verb verb, const ExecutionSpace& exec, std::span<const AnyOperand> inputs,
                       const Options& options) const = 0;
};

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
  using Callable = detail::Callable<ExecutionSpace>;

 public:
  explicit AnyUfunc(std::shared_ptr<const Callable> callable) : callable_(std::move(callable)) {}

  const std::string& name() const { return callable_->description().name; }
  const std::vector<LoopDTypes>& loops() const { return callable_->description().loops; }
  std::size_t input_count() const { return loops().front().inputs.size(); }
  std::size_t output_count() const { return loops().front().outputs.size(); }

  /// The core dimensions; "(),()->()" for an elementwise function of two inputs.
  const std::string& signature() const { return callable_->description().signature; }

  const std::optional<AnyOperand>& identity() const { return callable_->description().identity; }
  bool is_reorderable() const { return callable_->description().reorderable; }

  Resolution resolve(const detail::OperandList& inputs, const Options& options = {}) const {
    return callable_->resolve(inputs.span(), options);
  }

  /// Returns the results, allocated in `exec`'s memory space, or none if `options.out` takes them.
  /// The space is deduced so that a braced list of inputs, such as `{2}`, cannot pass for one.
  template <std::same_as<ExecutionSpace> Space>
  Callable::Results operator()(const Space& exec, const detail::OperandList& inputs,
                               const Options& options = {}) const {
    return callable_->call(detail::Verb::call, exec, inputs.span(), options);
  }

  Callable::Results operator()(const detail::OperandList& inputs,
                               const Options& options = {}) const {
    return (*this)(ExecutionSpace{}, inputs, options);
  }

  // The methods of a binary ufunc, whose inputs are as in a typed call. `at` returns no results.

  template <std::same_as<ExecutionSpace> Space>
  Callable::Results reduce(const Space& exec, const detail::OperandList& inputs,
                           const Options& options = {}) const {
    return callable_->call(detail::Verb::reduce, exec, inputs.span(), options);
  }
  Callable::Results reduce(const detail::OperandList& inputs, const Options& options = {}) const {
    return reduce(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Callable::Results accumulate(const Space& exec, const detail::OperandList& inputs,
                               const Options& options = {}) const {
    return callable_->call(detail::Verb::accumulate, exec, inputs.span(), options);
  }
  Callable::Results accumulate(const detail::OperandList& inputs,
                               const Options& options = {}) const {
    return accumulate(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Callable::Results reduceat(const Space& exec, const detail::OperandList& inputs,
                             const Options& options = {}) const {
    return callable_->call(detail::Verb::reduceat, exec, inputs.span(), options);
  }
  Callable::Results reduceat(const detail::OperandList& inputs, const Options& options = {}) const {
    return reduceat(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Callable::Results at(const Space& exec, const detail::OperandList& inputs,
                       const Options& options = {}) const {
    return callable_->call(detail::Verb::at, exec, inputs.span(), options);
  }
  Callable::Results at(const detail::OperandList& inputs, const Options& options = {}) const {
    return at(ExecutionSpace{}, inputs, options);
  }

  template <std::same_as<ExecutionSpace> Space>
  Callable::Results outer(const Space& exec, const detail::OperandList& inputs,
                          const Options& options = {}) const {
    return callable_->call(detail::Verb::outer, exec, inputs.span(), options);
  }
  Callable::Results outer(const detail::OperandList& inputs, const Options& options = {}) const {
    return outer(ExecutionSpace{}, inputs, options);
  }

 private:
  std::shared_ptr<const Callable> callable_;
};

}  // namespace kufunc
