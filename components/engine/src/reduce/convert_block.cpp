#include "convert_block.hpp"

#include <cstring>
#include <utility>

namespace kufunc::detail {
namespace {

template <class From, class To>
void convert_rows(ElementBlock from, ElementBlock to) {
  for (std::int64_t row = 0; row < from.rows; ++row) {
    if (from.element_step == sizeof(From) && to.element_step == sizeof(To)) {
      std::transform(&from.at<From>(row, 0), &from.at<From>(row, 0) + from.elements,
                     &to.at<To>(row, 0), [](const From& value) { return convert<To>(value); });
    } else {
      for (std::int64_t element = 0; element < from.elements; ++element)
        to.at<To>(row, element) = convert<To>(from.at<From>(row, element));
    }
  }
}

ElementBlock turned(const ElementBlock& block) {
  return {block.data, block.element_step, block.row_step, block.elements, block.rows};
}

}  // namespace

void convert_block(const ElementBlock& from, DType from_dtype, const ElementBlock& to,
                   DType to_dtype, std::int64_t size) {
  // The inner loop follows the source.
  if (from.rows > 1 &&
      (from.elements == 1 || std::abs(from.row_step) < std::abs(from.element_step))) {
    return convert_block(turned(from), from_dtype, turned(to), to_dtype, size);
  }
  if (is_builtin(from_dtype)) {
    return visit_dtype(from_dtype, [&]<class From>(std::type_identity<From>) {
      visit_dtype(to_dtype,
                  [&]<class To>(std::type_identity<To>) { convert_rows<From, To>(from, to); });
    });
  }
  for (std::int64_t row = 0; row < from.rows; ++row) {
    for (std::int64_t element = 0; element < from.elements; ++element) {
      std::memcpy(&to.at<std::byte>(row, element), &from.at<std::byte>(row, element),
                  static_cast<std::size_t>(size));
    }
  }
}

}  // namespace kufunc::detail
