// An application that hands its own ufunc and its Views to Python, and may run Kokkos itself.
#include <kufunc/python.hpp>

#include <atomic>
#include <chrono>

namespace ku = kufunc;
namespace nb = nanobind;

namespace {

struct Twice {
  KOKKOS_FUNCTION double operator()(double x) const { return 2 * x; }
};

std::atomic<bool> is_signalled{false};

/// Gives 1 as soon as another Python thread signals, and 0 if none can.
struct AwaitSignal {
  KOKKOS_FUNCTION double operator()(double /*x*/) const {
    KOKKOS_IF_ON_HOST((const Kokkos::Timer timer; is_signalled = false; while (
                           !is_signalled && timer.seconds() < 20) {} if (is_signalled) return 1;))
    return 0;
  }
};

template <class Space>
ku::Registry<Space> own_ufuncs() {
  return ku::Registry<Space>().add(ku::vectorize<double(double)>("await_signal", AwaitSignal{}));
}

void define_application(nb::module_& scope) {
  ku::python::bind(scope,
                   own_ufuncs<Kokkos::DefaultExecutionSpace>().add(
                       ku::vectorize<double(double)>("physics.twice", Twice{})),
                   own_ufuncs<Kokkos::DefaultHostExecutionSpace>());
  scope.def("signal", [] { is_signalled = true; });
  scope.def("initialize", [] { Kokkos::initialize(); });
  scope.def("finalize", [] { Kokkos::finalize(); });
  scope.def("is_initialized", [] { return Kokkos::is_initialized(); });
  scope.def("field_and_alias", [] {
    ku::python::start_kokkos();
    const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> field("field", 2, 3);
    return nb::make_tuple(ku::python::to_python(field),
                          ku::python::to_python(decltype(field)::const_type(field)));
  });
  scope.def("fill", [](nb::handle array, double value) {
    ku::copy(value, ku::out(ku::python::from_python<Kokkos::HostSpace>(array).as<double, 1>()));
  });
}

}  // namespace

NB_MODULE(application, scope) { define_application(scope); }
