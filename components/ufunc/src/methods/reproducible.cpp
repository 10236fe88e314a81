#include <kufunc/core/text.hpp>
#include <kufunc/ufunc/detail/methods/folds.hpp>

namespace kufunc::detail {

MethodLoop reproducible_addition(const Call& call, DType dtype, const MethodLoop& plain) {
  if (!is_builtin(dtype))
    throw TypeError(concat(call.name, ": reproducible takes real or complex numbers, not ", dtype));
  if (!needs_bins(dtype)) return plain;
  MethodLoop loop;
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    visit_binned_fold(dtype, [&]<class F>(F /*fold*/) {
      using Launcher = MethodLauncher<Space, Reproducibly<void>, true, typename F::Element>;
      loop = Launcher::template loop<Method::reduce, Method::at>();
    });
  });
  return loop;
}

}  // namespace kufunc::detail
