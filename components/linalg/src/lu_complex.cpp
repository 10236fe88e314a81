#include "lu_unrolled.hpp"

namespace kufunc::detail {

template bool unrolled_lu_on_device<Kokkos::complex<float>>(Lu, const SliceCall&);
template bool unrolled_lu_on_device<Kokkos::complex<double>>(Lu, const SliceCall&);
template bool unrolled_lu_on_host<Kokkos::complex<double>>(Lu, bool, const SliceCall&);

}  // namespace kufunc::detail
