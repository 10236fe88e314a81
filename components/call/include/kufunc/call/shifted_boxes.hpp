#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/fusion.hpp>
#include <kufunc/core/operand_set.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

// Away from the ends of their axis, `roll` and `pad` are mere slices. So a large call is cut into
// boxes. In the large ones the engine loads their tables like any other array, at its full speed,
// and only the thin ones that are left compute an index for each element.
//
//   roll(x, 1, 0) of 1000 elements:   [0, 1) gathers x[999]     [1, 1000) copies x[0:999]
namespace kufunc::detail {

/// One `roll` or `pad`, as compiled code sees it.
struct AxisShift {
  std::size_t counter;  ///< the leaf that counts along the axis, which the tables follow
  std::size_t tables;
  int level;  ///< which of their table axes it moves along
  std::int64_t shift;
  std::int64_t extent;
  bool wraps;
};

struct BodyLaunch {
  Launch launch;
  const void* body;
};

/// A call's body in its two forms.
struct ShiftedBody {
  BodyLaunch gathering;
  BodyLaunch unshifted;
  OperandSet unshifted_inputs;        ///< among the leaves
  std::span<const AxisShift> shifts;  ///< each comes before those inside it
};

/// `arrays` are those of the gathering body.
void run_in_boxes(Executor exec, std::string_view name, const Fusion& fusion,
                  const ShiftedBody& body, std::span<const ArrayRef> arrays);

}  // namespace kufunc::detail
