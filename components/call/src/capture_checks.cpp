#include "capture_checks.hpp"

#include <kufunc/backend/capture.hpp>
#include <kufunc/core/text.hpp>

#include <string>

namespace kufunc::detail {

void refuse_captured_transfers(const Call& call) {
  for (std::size_t i = 0; i < call.size(); ++i) {
    const Operand& operand = call.operands[i];
    if (!operand.may_stage || call.reaches(operand) || element_count(call.arrays[i].shape) == 0)
      continue;
    const std::string reason =
        concat("it waits for a copy of ", operand,
               " between host and device; keep that array in the execution space's memory");
    // A call on a host instance fences every device.
    if (runs_on_host(call.exec)) return refuse_any_capture(call.name, reason);
    return refuse_capture(call.exec, call.name, reason);
  }
}

void refuse_captured_data_check(const Call& call) {
  refuse_capture(call.exec, call.name,
                 "it waits for a check of its indices or exponents; pass ku::unchecked");
}

void refuse_captured_host_result(const Call& call) {
  refuse_capture(call.exec, call.name,
                 "it waits to give its result to the host; reduce into a rank-0 View in the "
                 "execution space's memory");
}

void refuse_captured_exchange(const Call& call) {
  refuse_capture(call.exec, call.name,
                 "it waits for the other ranks; reduce across them outside the graph");
}

}  // namespace kufunc::detail
