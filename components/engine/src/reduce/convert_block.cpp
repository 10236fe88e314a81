#include "convert_block.hpp"

#include <cstring>
#include <utility>

namespace kufunc::detail {
namespace {

template <class From, class To>
void convert_lines(TermBlock from, TermBlock to) {
  for (std::int64_t line = 0; line < from.lines; ++line) {
    if (from.term_step == sizeof(From) && to.term_step == sizeof(To)) {
      std::transform(&from.at<From>(line, 0), &from.at<From>(line, 0) + from.terms,
                     &to.at<To>(line, 0), [](const From& value) { return convert<To>(value); });
    } else {
      for (std::int64_t term = 0; term < from.terms; ++term)
        to.at<To>(line, term) = convert<To>(from.at<From>(line, term));
    }
  }
}

TermBlock turned(const TermBlock& block) {
  return {block.data, block.term_step, block.line_step, block.terms, block.lines};
}

}  // namespace

void convert_block(const TermBlock& from, DType from_dtype, const TermBlock& to, DType to_dtype,
                   std::int64_t size) {
  // The inner loop follows the source.
  if (from.lines > 1 && (from.terms == 1 || std::abs(from.line_step) < std::abs(from.term_step))) {
    return convert_block(turned(from), from_dtype, turned(to), to_dtype, size);
  }
  if (is_builtin(from_dtype)) {
    return visit_dtype(from_dtype, [&]<class From>(std::type_identity<From>) {
      visit_dtype(to_dtype,
                  [&]<class To>(std::type_identity<To>) { convert_lines<From, To>(from, to); });
    });
  }
  for (std::int64_t line = 0; line < from.lines; ++line) {
    for (std::int64_t term = 0; term < from.terms; ++term) {
      std::memcpy(&to.at<std::byte>(line, term), &from.at<std::byte>(line, term),
                  static_cast<std::size_t>(size));
    }
  }
}

}  // namespace kufunc::detail
