#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/call/leaves.hpp>
#include <kufunc/call/staging.hpp>
#include <kufunc/engine/map/fused.hpp>

#include <cstddef>
#include <span>

namespace kufunc::detail {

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

 protected:
  /// `check` gets the body, and is null if the body has no data to check.
  Fusion(std::span<const LazyLeaf> leaves, CheckLaunch check) : leaves_(leaves), check_(check) {}
  ~Fusion() = default;

  /// Gives the body its tables, and describes it.
  virtual Fused attach(TableBinding& binding) = 0;

 private:
  std::span<const LazyLeaf> leaves_;
  CheckLaunch check_;
};

}  // namespace kufunc::detail
