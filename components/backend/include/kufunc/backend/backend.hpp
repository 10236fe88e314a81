#pragma once

// Everything that differs between Kokkos's backends comes in two parts, each with a portable
// default:
//
//   Backend<Space>    what host code asks of an execution space (portable/portable_backend.hpp)
//   intrinsics::      what a kernel calls (portable/portable_intrinsics.hpp)
//
// A backend that is not listed here runs on those defaults. To tune one, give it a folder like
// cuda/, override what it does better, and list its two headers below. Each is empty in a build
// without its backend. Other code includes this header, and never those. The memory pool, the
// cooperative launch and the query for a GPU-aware MPI have portable defaults too, in their own
// files.
#include <kufunc/backend/cuda/cuda_backend.hpp>
#include <kufunc/backend/cuda/cuda_intrinsics.hpp>
#include <kufunc/backend/hip/hip_backend.hpp>
#include <kufunc/backend/hip/hip_intrinsics.hpp>
#include <kufunc/backend/host/host_backends.hpp>
#include <kufunc/backend/portable/portable_backend.hpp>
#include <kufunc/backend/portable/portable_intrinsics.hpp>
#include <kufunc/backend/sycl/sycl_backend.hpp>
#include <kufunc/backend/sycl/sycl_intrinsics.hpp>

namespace kufunc::detail {

using intrinsics::as_shared;
using intrinsics::async_copy;
using intrinsics::load_once;
using intrinsics::may_contract;
using intrinsics::prefetch_l2;
using intrinsics::unfused_product;
using intrinsics::wait_for_async_copies;

}  // namespace kufunc::detail
