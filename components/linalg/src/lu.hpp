#pragma once

#include <span>

#include "matrices.hpp"

// What the unrolled and the general kernels of `solve`, `inv`, `det` and `slogdet` share.
namespace kufunc::detail {

/// The number of columns that are solved for.
std::int64_t right_sides(Lu routine, const SliceCall& call);

/// The call with the operands of `solve` or of `slogdet`, whose kernels `inv` and `det` share.
MatrixCall lu_call(Lu routine, const SliceCall& call, std::span<const Shape> scratch = {});

// These run the routine, and return true, if it has an unrolled kernel for the call's shapes. They
// are slow to compile, and so are spread over several sources.

/// `T` is `double` or `Kokkos::complex<double>`, whatever the operands' precision.
template <class T>
bool unrolled_lu_on_host(Lu routine, bool is_single, const SliceCall& call);

template <class Stored>
bool unrolled_lu_on_device(Lu routine, const SliceCall& call);

extern template bool unrolled_lu_on_host<double>(Lu, bool, const SliceCall&);
extern template bool unrolled_lu_on_host<Kokkos::complex<double>>(Lu, bool, const SliceCall&);
extern template bool unrolled_lu_on_device<float>(Lu, const SliceCall&);
extern template bool unrolled_lu_on_device<double>(Lu, const SliceCall&);
extern template bool unrolled_lu_on_device<Kokkos::complex<float>>(Lu, const SliceCall&);
extern template bool unrolled_lu_on_device<Kokkos::complex<double>>(Lu, const SliceCall&);

}  // namespace kufunc::detail
