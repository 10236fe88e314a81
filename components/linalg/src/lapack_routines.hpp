#pragma once

#include <kufunc/linalg/detail/routines.hpp>

// These give a call to LAPACK or cuSOLVER, and return true, if the build has that library and the
// matrices are large enough. Their results follow the same rules as those of kufunc's own kernels.
namespace kufunc::detail {

bool run_in_lapack(Lu routine, DType dtype, const SliceCall& call);
bool run_in_lapack(Substitution routine, DType dtype, const SliceCall& call);
bool run_in_lapack(Hermitian routine, DType dtype, const SliceCall& call);
bool run_in_lapack(Orthogonal routine, DType dtype, const SliceCall& call);

}  // namespace kufunc::detail
