#include "lu.hpp"

template void kufunc::detail::run_routine<float>(Lu, const SliceCall&);
