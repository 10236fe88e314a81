#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/ufunc/copy.hpp>

#include <vector>

namespace kufunc::detail {
namespace {

void launch_copy(Executor exec, std::string_view name, const void* /*functor*/,
                 std::span<const ArrayRef> arrays, bool /*may_copy*/) {
  copy_elements(exec, name, arrays[0], arrays[1]);
}

void launch_masked_copy(Executor exec, std::string_view name, const void* /*functor*/,
                        std::span<const ArrayRef> arrays, bool /*may_copy*/) {
  copy_selected(exec, name, arrays[0], arrays[1], arrays[2]);
}

}  // namespace

std::span<const ErasedLoop> CopyFunctor::library_loops(std::string_view /*name*/,
                                                       bool /*on_host*/) {
  static const std::vector loops(CopyLoops::size,
                                 ErasedLoop{&launch_copy, &launch_masked_copy, true});
  return loops;
}

}  // namespace kufunc::detail
