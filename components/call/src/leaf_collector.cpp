#include <kufunc/call/leaf_collector.hpp>

namespace kufunc::detail {

Operand operand_for(const LeafMemory& memory, Position position) {
  return {.position = position,
          .access = memory.access,
          .view = &memory.owner,
          .label_of = &view_label<decltype(memory.owner)>};
}

Operand lazy_operand(const LeafMemory& first, std::string_view step, Position position) {
  Operand operand = step.empty() ? operand_for(first, position) : Operand{position};
  operand.is_lazy = true;
  operand.step = step;
  return operand;
}

}  // namespace kufunc::detail
