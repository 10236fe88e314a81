#include <kufunc/core/dtype.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

namespace kufunc {

DType parse_dtype(std::string_view name) {
  for (const DType dtype : all_dtypes) {
    if (to_string(dtype) == name) return dtype;
  }
  throw TypeError(detail::concat("\"", name, "\" is not a dtype; the dtypes are ",
                                 detail::comma_separated(all_dtypes)));
}

}  // namespace kufunc
