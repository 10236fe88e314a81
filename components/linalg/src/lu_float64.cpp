#include "lu.hpp"

template void kufunc::detail::run_routine<double>(Lu, const SliceCall&);
