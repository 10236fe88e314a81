#pragma once

#include <kufunc/kufunc.hpp>
#include <kufunc/linalg/detail/routines.hpp>
#include <kufunc/linalg/detail/tridiagonal_dispatch.hpp>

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

/// L and U in one matrix, and the row that each step swapped in, counted from 0.
KUFUNC_CONSTANT auto lu_factor =
    detail::linalg_gufunc<"(m,m)->(m,m),(m)", detail::Lu::factor, detail::GivesPivots>(
        "linalg.lu_factor");
/// `solve`, from the results of `lu_factor`.
KUFUNC_CONSTANT auto lu_solve =
    detail::linalg_gufunc<"(m,m),(m),(m,n?)->(m,n?)", detail::Substitution::lu,
                          detail::TakesPivots>("linalg.lu_solve");

// These use only the lower triangle, or with `ku::upper` the upper one.
KUFUNC_CONSTANT auto solve_triangular =
    detail::linalg_gufunc<"(m,m),(m,n?)->(m,n?)", detail::Substitution::triangular,
                          detail::TakesTwo>("linalg.solve_triangular");
/// `solve`, from a Cholesky factor.
KUFUNC_CONSTANT auto cho_solve =
    detail::linalg_gufunc<"(m,m),(m,n?)->(m,n?)", detail::Substitution::cholesky, detail::TakesTwo>(
        "linalg.cho_solve");

/// Takes the lower diagonal, the main one, the upper one and the right-hand side. It pivots, and
/// also works inside a kernel.
KUFUNC_CONSTANT auto solve_tridiagonal =
    Gufunc<detail::SignatureType<"(n-1),(n),(n-1),(n)->(n)", false>, detail::TridiagonalDispatcher,
           detail::ForEach<detail::TakesFour, detail::MatrixTypes>>(
        detail::Name("linalg.solve_tridiagonal"), {});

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

// Below, k is the smaller of m and n.
KUFUNC_CONSTANT auto qr =
    detail::orthogonal_gufunc<"(m,n)->(m,k),(k,n)", detail::Orthogonal::qr, detail::GivesTwo>(
        "linalg.qr");
KUFUNC_CONSTANT auto qr_complete =
    detail::linalg_gufunc<"(m,n)->(m,m),(m,n)", detail::Orthogonal::qr, detail::GivesTwo>(
        "linalg.qr_complete");
/// U, the singular values, falling, and the adjoint of V.
KUFUNC_CONSTANT auto svd =
    detail::orthogonal_gufunc<"(m,n)->(m,m),(k),(n,n)", detail::Orthogonal::svd, detail::GivesSvd>(
        "linalg.svd");
KUFUNC_CONSTANT auto svd_reduced =
    detail::orthogonal_gufunc<"(m,n)->(m,k),(k),(k,n)", detail::Orthogonal::svd, detail::GivesSvd>(
        "linalg.svd_reduced");
KUFUNC_CONSTANT auto svdvals =
    detail::orthogonal_gufunc<"(m,n)->(k)", detail::Orthogonal::svdvals, detail::GivesReal>(
        "linalg.svdvals");

/// The x of least norm among those that minimise |A x - b|. b is a vector only if it has one axis.
KUFUNC_CONSTANT auto lstsq =
    detail::linalg_gufunc<"(m,n),(m,k?)->(n,k?)", detail::Orthogonal::lstsq, detail::TakesTwo>(
        "linalg.lstsq");
KUFUNC_CONSTANT auto pinv =
    detail::linalg_gufunc<"(m,n)->(n,m)", detail::Orthogonal::pinv, detail::GivesOne>(
        "linalg.pinv");

/// Adds them all, under names such as "linalg.solve".
template <class ExecutionSpace>
Registry<ExecutionSpace>& register_all(Registry<ExecutionSpace>& registry) {
  registry.add(solve).add(solve1).add(inv).add(det).add(slogdet);
  registry.add(cholesky).add(eigh).add(eigvalsh).add(norm).add(cross);
  registry.add(lu_factor).add(lu_solve).add(solve_triangular).add(cho_solve).add(solve_tridiagonal);
  return registry.add(qr)
      .add(qr_complete)
      .add(svd)
      .add(svd_reduced)
      .add(svdvals)
      .add(lstsq)
      .add(pinv);
}

}  // namespace kufunc::linalg
