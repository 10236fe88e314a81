#include "lu_unrolled.hpp"

namespace kufunc::detail {

template bool unrolled_lu_on_device<float>(Lu, const SliceCall&);

}  // namespace kufunc::detail
