// Instantiates the kernels that take an application's own arrays and elements, for builds that
// compile for a device but cannot run there.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>
#include <Kokkos_DualView.hpp>

#include <complex>
#include <span>
#include <vector>

#include "../foreign/pack.hpp"

namespace foreign {

namespace ku = kufunc;
using Half = Kokkos::Experimental::half_t;
using Pack = ku::test::Pack<4>;

KUFUNC_CONSTANT auto plus = ku::vectorize("plus", ku::test::Plus{}).reorderable();

template <class T>
using Vector = Kokkos::View<T*>;

void packs(const Vector<Pack>& x, const Vector<ku::test::Tick>& ticks, const Vector<int>& indices) {
  plus(x, Pack(0, 1), ku::out(x));
  plus(ticks, ticks, ku::out(ticks));
  plus.accumulate(x);
  plus.at(x, indices, x);
}

void containers(const Kokkos::DualView<float*>& dual, std::vector<float>& values,
                const Vector<Half>& halves) {
  ku::add(dual, std::span(values), ku::out(dual));
  ku::add(Kokkos::DefaultHostExecutionSpace{}, dual, dual, ku::out(values));
  ku::add(ku::lazy(halves) * Half(2.F), Half(1.F), ku::out(halves));
}

struct InKernel {
  Vector<Pack> x;
  Vector<Half> halves;
  Kokkos::Experimental::OffsetView<std::complex<float>*> z;
  decltype(Vector<float>().to_mdspan()) span;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    Pack total;
    plus.reduce(team, x, ku::out(total));
    Half largest{};
    ku::max(team, halves, ku::out(largest));
    Kokkos::Array<float, 4> local{};
    ku::copy(ku::this_thread, span, ku::out(local));
    ku::multiply(team, z, local, ku::out(z));
    ku::as_scalars<double>(x)(0, 0) = total.lanes[0] + static_cast<float>(largest);
  }
};

void in_kernel(const InKernel& kernel) { Kokkos::parallel_for(Kokkos::TeamPolicy<>(1, 1), kernel); }

}  // namespace foreign
