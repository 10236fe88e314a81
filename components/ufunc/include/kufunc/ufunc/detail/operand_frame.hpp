#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/registry/any_ufunc.hpp>

#include <span>
#include <vector>

namespace kufunc::detail {

/// Throws TypeError unless there are as many operands as a plain call of the entry takes.
void check_operand_counts(const Description& entry, std::span<const AnyOperand> inputs,
                          std::span<const AnyOperand> outputs);

/// A Call over the operands of a registry's entry, which must outlive it.
class OperandFrame {
 public:
  /// Throws TypeError if an output is a scalar.
  OperandFrame(std::string_view name, Executor exec, std::span<const AnyOperand> inputs,
               const Options& options);
  OperandFrame(const OperandFrame&) = delete;
  OperandFrame& operator=(const OperandFrame&) = delete;

  /// Adds and keeps an output that the call has allocated.
  void add_result(AnyOperand result);

  Call& call() { return call_; }

 private:
  void add(const AnyOperand& operand, Role role, std::size_t index);

  bool on_host_;
  std::vector<ArrayRef> arrays_;
  std::vector<Operand> operands_;
  std::vector<AnyOperand> results_;
  Call call_;
};

}  // namespace kufunc::detail
