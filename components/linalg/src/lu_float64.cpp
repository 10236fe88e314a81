#include "lu_unrolled.hpp"

namespace kufunc::detail {

template bool unrolled_lu_on_device<double>(Lu, const SliceCall&);
template bool unrolled_lu_on_host<double>(Lu, bool, const SliceCall&);

}  // namespace kufunc::detail
