// The whole table takes nvcc too long for every check. Its kernels are the engine's, so it is
// enough to compile each scalar function for a device once, and one ufunc's entry.
#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <string>

#include "../../components/builtins/src/builtin_list.hpp"

namespace ku = kufunc;

namespace scalar_functions {

using ku::detail::TypeList;

template <class Functor, class Loop, class... In, class... Out>
KOKKOS_FUNCTION void call(std::byte* memory, TypeList<In...> /*inputs*/,
                          TypeList<Out...> /*outputs*/) {
  *reinterpret_cast<ku::detail::Tuple<Out...>*>(memory) =
      ku::detail::LoopFunction<Functor, Loop>{}(*reinterpret_cast<const In*>(memory)...);
}

template <class Ufunc>
struct EveryLoop;

template <class Functor, class... Loops, class ReductionTraits>
struct EveryLoop<ku::Ufunc<Functor, ku::detail::InLibrary<TypeList<Loops...>>, ReductionTraits>> {
  std::byte* memory;

  template <class Loop>
  KOKKOS_FUNCTION void one() const {
    call<Functor, Loop>(memory, typename Loop::Inputs{}, typename Loop::Outputs{});
  }

  KOKKOS_FUNCTION void operator()(int /*index*/) const {
    (one<ku::detail::LoopTypes<Loops>>(), ...);
  }
};

template <class... Parts>
void launch_one(std::byte* memory, const ku::Ufunc<Parts...>& /*ufunc*/) {
  Kokkos::parallel_for(1, EveryLoop<ku::Ufunc<Parts...>>{memory});
}

void all(std::byte* memory) {
  ku::detail::with_builtin_ufuncs(
      [=](const auto&... ufuncs) { (launch_one(memory, ufuncs), ...); });
}

ku::Registry<> entry() { return ku::Registry<>().add(ku::hypot.with_loops()); }

void typed(const Kokkos::View<int*>& n) { ku::less(ku::sin(ku::power(n, n)), 1); }

struct WithParameters {
  Kokkos::View<float*> x;
  Kokkos::View<short*> n;
  Kokkos::View<bool*> close;

  KOKKOS_FUNCTION void operator()(int i) const {
    ku::isclose(ku::this_thread, x, 1, ku::rtol(i), ku::equal_nan, ku::out(close));
    ku::round(ku::this_thread, x, ku::decimals(i), ku::out(x));
    ku::round(ku::this_thread, n, ku::decimals(i), ku::out(n));
    ku::clip(ku::this_thread, n, -i, i, ku::out(n));
  }
};

bool parameters(const WithParameters& kernel) {
  Kokkos::parallel_for(1, kernel);
  return ku::allclose(ku::round.lazy(kernel.x, ku::decimals(2)), kernel.x, ku::atol(1));
}

std::string printed(const Kokkos::View<float*>& x,
                    const Kokkos::View<float*, Kokkos::HostSpace>& y) {
  Kokkos::deep_copy(ku::flip(x, 0), 1);
  Kokkos::deep_copy(y, ku::flip(x, 0));
  return ku::print(x) + ku::print(y) + ku::print(ku::lazy(x) + 1);
}

}  // namespace scalar_functions
