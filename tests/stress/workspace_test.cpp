// The fill that keeps compute-sanitizer's initcheck quiet about padding.
#include <kufunc/backend/workspace.hpp>

#include <catch2/catch_test_macros.hpp>

#include "support/bytes.hpp"
#include "support/spaces.hpp"

#ifdef KOKKOS_ENABLE_CUDA
namespace kufunc::test {
namespace {

TEST_CASE("a new workspace on a CUDA device holds ones") {
  constexpr std::size_t bytes = 10'000;
  const auto exec = new_instance<Kokkos::Cuda>();
  const detail::Workspace workspace(&exec, bytes);
  CHECK((download<Kokkos::CudaSpace>(workspace.data(), bytes) == Bytes(bytes, std::byte{0xFF})));
}

}  // namespace
}  // namespace kufunc::test
#endif
