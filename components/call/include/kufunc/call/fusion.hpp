#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/engine/map/fused.hpp>

#include <cstddef>
#include <span>

namespace kufunc::detail {

/// A leaf along the axes of an operand of this shape, without its table axes. If the operand is
/// empty, so is the leaf.
ArrayRef along_own_axes(const CallLeaf& leaf, const Shape& shape);

/// The memory that a leaf of an operand of this shape may read. A table's axes are in no useful
/// order.
ArrayRef footprint(const CallLeaf& leaf, const Shape& shape);

/// All that a call with lazy operands computes at one index. The call's arguments serve its checks.
/// After those, the leaves become inputs of the call, and only they are staged and read.
class Fusion {
 public:
  Fusion(const Fusion&) = delete;
  Fusion& operator=(const Fusion&) = delete;

  /// Lists the leaves after the call's other inputs. They may lie on an output if input 0 may.
  void add_leaves(Call& call);

  /// Follows the staging. Throws for a bad index or exponent anywhere in the shape, unless the call
  /// is unchecked. Then gives the body and its inputs, which the call's outputs follow in memory.
  Fused prepare(const Call& call, Staging& staging, const Shape& shape);

  /// Whether it has no data to check, and reads each leaf only at the index that it computes.
  bool is_pointwise() const;

  std::span<const CallLeaf> leaves() const { return leaves_; }
  const Shape& shape() const { return shape_; }
  OperandSet loaded() const { return loaded_; }

 protected:
  /// The leaves broadcast to `shape`, and those in `loaded` are the body's inputs.
  /// `check` gets the body and reads those in `checked`. It is null if the body has no data to
  /// check.
  Fusion(std::span<CallLeaf> leaves, const Shape& shape, OperandSet loaded, OperandSet checked,
         CheckLaunch check)
      : leaves_(leaves), shape_(shape), loaded_(loaded), checked_(checked), check_(check) {}
  ~Fusion() = default;

  /// Gives the body its tables, and describes it.
  virtual Fused attach(const CallLeaf* leaves, bool checks_exponents, DataFault& fault) = 0;

 private:
  DataFault find_fault_in(const Call& call, const Fused& fused, const Shape& shape) const;

  std::span<CallLeaf> leaves_;
  Shape shape_;
  OperandSet loaded_;
  OperandSet checked_;
  CheckLaunch check_;
};

}  // namespace kufunc::detail
