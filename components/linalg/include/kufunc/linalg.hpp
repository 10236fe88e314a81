#pragma once

#include <kufunc/kufunc.hpp>
#include <kufunc/linalg/detail/routines.hpp>

// NumPy's linear algebra on stacks of matrices. Link `kufunc::linalg`. A slice that has no answer
// yields NaN; nothing throws because of a value.
namespace kufunc::linalg {

/// x such that A x = b. As in NumPy 2, b is a vector only if it has one axis.
KUFUNC_CONSTANT auto solve =
    detail::linalg_gufunc<"(m,m),(m,n?)->(m,n?)", detail::Lu::solve, detail::TakesTwo>(
        "linalg.solve");
/// `solve` for a stack of vectors.
KUFUNC_CONSTANT auto solve1 =
    detail::linalg_gufunc<"(m,m),(m)->(m)", detail::Lu::solve, detail::TakesTwo>("linalg.solve1");
KUFUNC_CONSTANT auto inv =
    detail::linalg_gufunc<"(m,m)->(m,m)", detail::Lu::inv, detail::GivesOne>("linalg.inv");
KUFUNC_CONSTANT auto det =
    detail::linalg_gufunc<"(m,m)->()", detail::Lu::det, detail::GivesOne>("linalg.det");
/// The determinant's sign, and the logarithm of its magnitude.
KUFUNC_CONSTANT auto slogdet =
    detail::linalg_gufunc<"(m,m)->(),()", detail::Lu::slogdet, detail::GivesOneAndReal>(
        "linalg.slogdet");

// These read only the lower triangle.
/// The lower factor.
KUFUNC_CONSTANT auto cholesky =
    detail::linalg_gufunc<"(m,m)->(m,m)", detail::Hermitian::cholesky, detail::GivesOne>(
        "linalg.cholesky");
/// The eigenvalues, rising, and the eigenvectors, as columns.
KUFUNC_CONSTANT auto eigh =
    detail::linalg_gufunc<"(m,m)->(m),(m,m)", detail::Hermitian::eigh, detail::GivesRealAndOne>(
        "linalg.eigh");
KUFUNC_CONSTANT auto eigvalsh =
    detail::linalg_gufunc<"(m,m)->(m)", detail::Hermitian::eigvalsh, detail::GivesReal>(
        "linalg.eigvalsh");

/// The Euclidean length, which overflows only if the result does.
KUFUNC_CONSTANT auto norm =
    detail::linalg_gufunc<"(n)->()", detail::Vectors::norm, detail::GivesReal>("linalg.norm");
/// Integers stay integers, and wrap.
KUFUNC_CONSTANT auto cross =
    detail::linalg_gufunc<"(3),(3)->(3)", detail::Vectors::cross, detail::TakesTwo,
                          detail::CrossTypes, detail::Rule::refuses_bool>("linalg.cross");

// These take real types; k is the smaller of m and n.
KUFUNC_CONSTANT auto qr =
    detail::orthogonal_gufunc<"(m,n)->(m,k),(k,n)", detail::Orthogonal::qr, detail::GivesTwo>(
        "linalg.qr");
/// U, the singular values, falling, and V transposed.
KUFUNC_CONSTANT auto svd =
    detail::orthogonal_gufunc<"(m,n)->(m,m),(k),(n,n)", detail::Orthogonal::svd,
                              detail::GivesThree>("linalg.svd");
KUFUNC_CONSTANT auto svdvals =
    detail::orthogonal_gufunc<"(m,n)->(k)", detail::Orthogonal::svdvals, detail::GivesOne>(
        "linalg.svdvals");

/// Adds them all, under names such as "linalg.solve".
template <class ExecutionSpace>
Registry<ExecutionSpace>& register_all(Registry<ExecutionSpace>& registry) {
  registry.add(solve).add(solve1).add(inv).add(det).add(slogdet);
  registry.add(cholesky).add(eigh).add(eigvalsh).add(norm).add(cross);
  return registry.add(qr).add(svd).add(svdvals);
}

}  // namespace kufunc::linalg
