// One call for each kind of kernel that has instructions or launch bounds of its own. It is small
// enough to compile for several architectures.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

namespace sample {

namespace ku = kufunc;

void calls(const Kokkos::View<float**>& x, const Kokkos::View<int*>& indices) {
  ku::add(x, x, ku::out(x));
  ku::add.accumulate(x);
  ku::add.at(x, indices, 1);
  ku::add.at(x, indices, 1, ku::reproducible);
  ku::matmul(x, x);
}

}  // namespace sample
