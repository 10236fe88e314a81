#include "lu.hpp"

template void kufunc::detail::run_routine<Kokkos::complex<float>>(Lu, const SliceCall&);
