// The Python module `kufunc`: the built-ins, and linear algebra if it is built.
#include <kufunc/python.hpp>

#ifdef KUFUNC_ENABLE_LINALG
#include <kufunc/linalg.hpp>
#endif

namespace kufunc::detail {
namespace {

template <class Space>
Registry<Space> all_entries() {
  Registry<Space> entries = builtins<Space>();
#ifdef KUFUNC_ENABLE_LINALG
  linalg::register_all(entries);
#endif
  return entries;
}

PythonUfunc on_both_sides(const auto& ufunc) {
  return {Registry<DeviceSpace>().add(ufunc).at(ufunc.name()),
          Registry<HostSideSpace>().add(ufunc).at(ufunc.name())};
}

template <class T>
T take_keyword(const nb::kwargs& kwargs, const char* keyword, T otherwise) {
  if (!nb::try_cast(kwargs.attr("pop")(keyword, otherwise), otherwise))
    throw TypeError(concat("the keyword ", keyword, " has the wrong type"));
  return otherwise;
}

PythonUfunc configure_round(const nb::kwargs& kwargs) {
  const auto places = take_keyword<std::int64_t>(kwargs, "decimals", 0);
  if (places != 0) return on_both_sides(kufunc::round.with_options(decimals(places)));
  return {builtins<DeviceSpace>().at("round"), builtins<HostSideSpace>().at("round")};
}

PythonUfunc configure_isclose(const nb::kwargs& kwargs) {
  const op::isclose usual;
  const auto relative = kufunc::rtol(take_keyword<double>(kwargs, "rtol", usual.rtol));
  const auto absolute = kufunc::atol(take_keyword<double>(kwargs, "atol", usual.atol));
  return take_keyword(kwargs, "equal_nan", false)
             ? on_both_sides(kufunc::isclose.with_options(relative, absolute, equal_nan))
             : on_both_sides(kufunc::isclose.with_options(relative, absolute));
}

PythonArray copy_of(nb::handle array, bool to_host_memory) {
  require_kokkos();
  return import_array(array).copied(to_host_memory);
}

void define_module(nb::module_& scope) {
  scope.doc() = "NumPy's universal functions, run by Kokkos on any array that has __dlpack__.";
  python::bind(scope, all_entries<DeviceSpace>(), all_entries<HostSideSpace>());
  nb::cast<PythonUfunc&>(scope.attr("round")).configure = configure_round;
  nb::cast<PythonUfunc&>(scope.attr("isclose")).configure = configure_isclose;
  scope.def(
      "to_host", [](nb::handle array) { return copy_of(array, true); }, "A copy on the host.");
  scope.def(
      "to_device", [](nb::handle array) { return copy_of(array, false); },
      "A copy in the memory of Kokkos's default execution space.");
  scope.attr("__version__") = KUFUNC_VERSION;
  scope.attr("host_space") = HostSideSpace::name();
  scope.attr("device_space") = DeviceSpace::name();
#ifdef KUFUNC_ENABLE_SLEEF
  scope.attr("has_vector_math") = true;
#else
  scope.attr("has_vector_math") = false;
#endif
}

}  // namespace
}  // namespace kufunc::detail

NB_MODULE(kufunc, scope) { kufunc::detail::define_module(scope); }
