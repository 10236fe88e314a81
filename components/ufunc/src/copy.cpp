#include <kufunc/engine/detail/transfer.hpp>
#include <kufunc/ufunc/copy.hpp>

namespace kufunc::detail {
namespace {

void launch_copy(Executor exec, std::string_view name, const void* /*functor*/,
                 std::span<const ArrayRef> arrays) {
  copy_elements(exec, name, arrays[0], arrays[1]);
}

void launch_masked_copy(Executor exec, std::string_view name, const void* /*functor*/,
                        std::span<const ArrayRef> arrays) {
  copy_selected(exec, name, arrays[0], arrays[1], arrays[2]);
}

}  // namespace

const ErasedLoop& erased_copy() {
  static constexpr ErasedLoop loop{&launch_copy, &launch_masked_copy, true};
  return loop;
}

}  // namespace kufunc::detail
