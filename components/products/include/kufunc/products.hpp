#pragma once

#include <kufunc/gufunc.hpp>
#include <kufunc/math/detail/loop_lists.hpp>
#include <kufunc/products/detail/product_dispatch.hpp>

#include <string_view>

// NumPy's products of matrices and vectors.
namespace kufunc {
namespace detail {

template <class T>
using ProductLoop = void(T, T, T&);

template <Text signature, int RankA, int RankB>
constexpr auto product(std::string_view name) {
  using Loops = InLibrary<ForEach<ProductLoop, BitTypes, InexactTypes>>;
  return Gufunc<SignatureType<signature, false>, ProductDispatcher<RankA, RankB>, Loops>(Name(name),
                                                                                         {});
}

}  // namespace detail

KUFUNC_CONSTANT auto matmul = detail::product<"(n?,k),(k,m?)->(n?,m?)", 2, 2>("matmul");
KUFUNC_CONSTANT auto matvec = detail::product<"(m,n),(n)->(m)", 2, 1>("matvec");

// These conjugate their first input.
KUFUNC_CONSTANT auto vecmat = detail::product<"(n),(n,m)->(m)", 1, 2>("vecmat");
KUFUNC_CONSTANT auto vecdot = detail::product<"(n),(n)->()", 1, 1>("vecdot");

}  // namespace kufunc
