// Mistakes with the application's own arrays.
#include <Kokkos_DualView.hpp>

#include <array>
#include <vector>

#include "fixtures.hpp"

struct Rankless {};
template <>
struct ku::array_traits<Rankless> {
  using memory_space = Kokkos::HostSpace;
  static const float* data(const Rankless& array);
};

struct Doubling : Kokkos::default_accessor<const float> {
  using reference = float;
  float access(const float* data, std::size_t i) const { return 2 * data[i]; }
};

struct Counted {
  ~Counted();
  float value;
};

void containers(const std::vector<float>& constants, const std::array<float, 2>& fixed,
                const Kokkos::mdspan<const float, Kokkos::dextents<int, 1>, Kokkos::layout_right,
                                     Doubling>& doubled) {
  // error: a std::vector<bool> packs its bits, so it cannot be an operand; use a View or a std::array of bool.
  add(x, x, ku::out(x), ku::where(std::vector<bool>(3)));
  // error: an mdspan needs a strided layout, and the default accessor or a View's.
  add(x, doubled);
  // error: array_traits needs memory_space, rank, extent(a, axis), and a data(a) that also takes a const array.
  add(Rankless{}, x);
  // error: an output cannot be a View of const elements.
  add(x, x, ku::out(constants));
  // error: an output cannot be a View of const elements.
  add(x, 1, ku::out(fixed));
  // error: the target of at cannot be a View of const elements.
  add.at(constants, shorts, x);
  // error: this would outlive the temporary container that it refers to; give the container a name.
  ku::AnyView(std::vector<float>(3));
  // error: this would outlive the temporary container that it refers to; give the container a name.
  ku::flip(std::vector<double>(3), 0);
  // error: this would outlive the temporary container that it refers to; give the container a name.
  ku::lazy(x) + std::array<float, 3>{};
  // error: this would outlive the temporary container that it refers to; give the container a name.
  add.lazy(x, std::vector<short>(3));
}

void dual_views(const Kokkos::DualView<float*>& floats, const Kokkos::DualView<double*>& doubles,
                const Kokkos::DualView<int*>& integers, const Kokkos::DualView<short*>& narrow,
                Kokkos::DualView<char*>& bytes) {
  // error: only a typed call from the host keeps a DualView current; sync it, and give view_device() or view_host() here.
  ku::lazy(narrow);
  // error: only a typed call from the host keeps a DualView current; sync it, and give view_device() or view_host() here.
  ku::flip(bytes, 0);
  // error: only a typed call from the host keeps a DualView current; sync it, and give view_device() or view_host() here.
  add.lazy(floats, x);
  // error: only a typed call from the host keeps a DualView current; sync it, and give view_device() or view_host() here.
  add(ku::this_thread, x, x, ku::out(doubles));
  // error: only a typed call from the host keeps a DualView current; sync it, and give view_device() or view_host() here.
  ku::AnyOperand{integers};
}

void elements() {
  // error: the types of a loop must be copyable, with no destructor and no virtual function.
  ku::vectorize<Counted(Counted)>("same", Mirror{});
  // error: as_scalars<T> needs elements that are structs of nothing but T.
  ku::as_scalars<double>(x);
  // error: as_scalars takes an array in memory whose type and rank are static.
  ku::as_scalars<float>(untyped);
}
