#include <kufunc/linalg/detail/tridiagonal_dispatch.hpp>

#include "sub_team.hpp"

namespace kufunc::detail {
namespace {

template <class T>
struct SolveTridiagonal {
  template <class In, class Out>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const In& below, const In& diagonal, const In& above,
                                              const In& side, const Out& x) const {
    const auto read = [&](Band band, int i) {
      const auto at = static_cast<std::size_t>(i);
      if (band == Band::lower) return InDouble<T>(below(at));
      if (band == Band::diagonal) return InDouble<T>(diagonal(at));
      return InDouble<T>(band == Band::upper ? above(at) : side(at));
    };
    solve_tridiagonal_system<InDouble<T>>(x.extent_int(0), read, [&](int i, InDouble<T> value) {
      x(static_cast<std::size_t>(i)) = static_cast<T>(value);
    });
  }
};

}  // namespace

void run_tridiagonal(DType dtype, const SliceCall& call) {
  const std::int64_t rows = call.layouts[1].extents[0];
  if (rows > max_tridiagonal_rows)
    throw ValueError(concat(call.name, ": a system has at most 2^30 rows, and not ", rows));
  with_kernel_space(call.exec, [&]<class Space>(std::type_identity<Space>) {
    visit_dtype(dtype, [&]<class T>(std::type_identity<T>) {
      if constexpr (Real<T> || Complex<T>) {
        using In = Core<const T, dynamic_extent>;
        run_slices<Space, TypeList<In, In, In, In, Core<T, dynamic_extent>>>(call,
                                                                             SolveTridiagonal<T>{});
      }
    });
  });
}

}  // namespace kufunc::detail
