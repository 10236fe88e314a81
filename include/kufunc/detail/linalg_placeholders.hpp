#pragma once

#include <type_traits>

// A call of `ku::linalg::solve` without its header constructs one of these classes, and so says
// what is missing. That header declares variables of the same names, and a variable hides a class.
namespace kufunc::detail {

struct NeedsLinalgHeader {
  template <class First, class... Others>
  constexpr explicit NeedsLinalgHeader(const First& /*first*/, const Others&... /*others*/) {
    static_assert(std::is_void_v<First>,
                  "kufunc: ku::linalg needs #include <kufunc/linalg.hpp>, and the target "
                  "kufunc::linalg.");
  }
};

}  // namespace kufunc::detail

namespace kufunc::linalg {

#define KUFUNC_DETAIL_PLACEHOLDER(name)         \
  struct name : detail::NeedsLinalgHeader {     \
    using NeedsLinalgHeader::NeedsLinalgHeader; \
  };

// NOLINTBEGIN(readability-identifier-naming)
KUFUNC_DETAIL_PLACEHOLDER(cholesky)
KUFUNC_DETAIL_PLACEHOLDER(cross)
KUFUNC_DETAIL_PLACEHOLDER(det)
KUFUNC_DETAIL_PLACEHOLDER(eigh)
KUFUNC_DETAIL_PLACEHOLDER(eigvalsh)
KUFUNC_DETAIL_PLACEHOLDER(inv)
KUFUNC_DETAIL_PLACEHOLDER(norm)
KUFUNC_DETAIL_PLACEHOLDER(qr)
KUFUNC_DETAIL_PLACEHOLDER(slogdet)
KUFUNC_DETAIL_PLACEHOLDER(solve)
KUFUNC_DETAIL_PLACEHOLDER(solve1)
KUFUNC_DETAIL_PLACEHOLDER(svd)
KUFUNC_DETAIL_PLACEHOLDER(svdvals)
// NOLINTEND(readability-identifier-naming)

#undef KUFUNC_DETAIL_PLACEHOLDER

}  // namespace kufunc::linalg
