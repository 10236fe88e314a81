#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/scalars/convert.hpp>

#include <array>

namespace kufunc::detail {
namespace {

template <class From, class To>
struct Convert {
  using Inputs = Tuple<From>;
  using Outputs = Tuple<To>;
  KOKKOS_FUNCTION Outputs operator()(const Inputs& inputs) const {
    return {{convert<To>(get<0>(inputs))}};
  }
};

}  // namespace

void convert_elements(Executor exec, std::string_view name, const ArrayRef& from, DType from_dtype,
                      const ArrayRef& to, DType to_dtype) {
  if (from_dtype == to_dtype) return copy_elements(exec, name, from, to);
  visit_dtype(from_dtype, [&]<class From>(std::type_identity<From>) {
    visit_dtype(to_dtype, [&]<class To>(std::type_identity<To>) {
      with_kernel_space(exec, [&]<class Space>(std::type_identity<Space>) {
        run<Space, Kernels::strided_only>(exec, name, Convert<From, To>{}, std::array{from, to});
      });
    });
  });
}

}  // namespace kufunc::detail
