#include "lu.hpp"

template void kufunc::detail::run_routine<Kokkos::complex<double>>(Lu, const SliceCall&);
