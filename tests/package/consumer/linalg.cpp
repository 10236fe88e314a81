// A call of the linear algebra, whose kernels are in the library.
#include <kufunc/linalg.hpp>

#include <cstdio>
#include <exception>

namespace {

bool finds_a_determinant() {
  const Kokkos::View<double**, Kokkos::HostSpace> matrix("matrix", 2, 2);
  matrix(0, 1) = 2;
  matrix(1, 0) = 3;
  return kufunc::linalg::det(matrix)() == -6;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return finds_a_determinant() ? 0 : 1;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
