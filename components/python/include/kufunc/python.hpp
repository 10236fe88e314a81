#pragma once

#include <kufunc/python/detail/python_ufunc.hpp>

#include <cstdint>
#include <exception>
#include <nanobind/nanobind.h>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// An application's ufuncs and Views in a nanobind module. Link `kufunc::python`.
namespace kufunc {
namespace detail {

inline void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const TypeError& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const ShapeError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const ValueError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const IndexError& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const OverflowError& error) {
    PyErr_SetString(PyExc_OverflowError, error.what());
  } catch (const IoError& error) {
    PyErr_SetString(PyExc_OSError, error.what());
  }
}

/// nanobind's modules share their types, so only the first defines these. Its code then serves all
/// modules, and starts only the Kokkos that it is linked to.
inline void bind_types(nb::module_& scope) {
  const nb::int_ own_kokkos(reinterpret_cast<std::uintptr_t>(&Kokkos::is_initialized));
  watch_for_forks();
  if (nb::type<PythonArray>().is_valid()) {
    if (!own_kokkos.equal(nb::type<PythonArray>().attr("_kokkos"))) {
      throw std::runtime_error(
          "kufunc: another module has its own copy of Kokkos; to import both, link them to one "
          "Kokkos that is built with BUILD_SHARED_LIBS=ON");
    }
    scope.attr("Array") = nb::type<PythonArray>();
    scope.attr("Ufunc") = nb::type<PythonUfunc>();
    return;
  }
  nb::register_exception_translator(translate_error);
  bind_array(scope);
  bind_ufunc(scope);
  nb::type<PythonArray>().attr("_kokkos") = own_kokkos;
}

/// A name such as "linalg.solve" goes into a submodule.
inline void add_ufunc(nb::module_ scope, std::string_view name, PythonUfunc ufunc) {
  for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.')) {
    scope = scope.def_submodule(std::string(name.substr(0, dot)).c_str());
    name.remove_prefix(dot + 1);
  }
  const std::string full_name = ufunc.on_device.name();
  const nb::object callable = nb::cast(std::move(ufunc));
  callable.attr("__name__") = full_name;
  scope.attr(std::string(name).c_str()) = callable;
}

inline void bind_registries(nb::module_& scope, const Registry<DeviceSpace>& on_device,
                            const Registry<HostSideSpace>& on_host) {
  bind_types(scope);
  for (const auto& names : {on_device.names(), on_device.aliases()}) {
    for (const std::string& name : names) {
      PythonUfunc ufunc{on_device.at(name)};
      if (on_host.contains(name)) ufunc.on_host = on_host.at(name);
      add_ufunc(scope, name, std::move(ufunc));
    }
  }
}

}  // namespace detail

namespace python {

/// Makes each entry a callable of the module. A call runs on the host if all its arrays are there
/// and `on_host` has that name, and otherwise on the default execution space.
inline void bind(nanobind::module_& scope, const Registry<>& registry,
                 const Registry<Kokkos::DefaultHostExecutionSpace>& on_host = {}) {
  detail::bind_registries(scope, registry, on_host);
}

/// Starts Kokkos unless somebody has, as a ufunc's first call does. Call it before you make a View.
inline void start_kokkos() { detail::require_kokkos(); }

/// A `kufunc.Array` that shares the array's memory and ownership. `bind` must have been called.
/// Work on any instance but the default one has to end first.
template <class Array>
nanobind::object to_python(Array&& array) {
  return nanobind::cast(
      detail::PythonArray{detail::Tensor::of(AnyView(std::forward<Array>(array)))});
}

/// A view of any object that has `__dlpack__`, which it keeps alive.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
AnyView<MemorySpace> from_python(nanobind::handle object) {
  start_kokkos();
  detail::Tensor tensor = detail::import_array(object).tensor;
  tensor.check_is_in<MemorySpace>(detail::default_device_number());
  tensor.wait_before_release();
  return tensor.view<MemorySpace>();
}

}  // namespace python
}  // namespace kufunc
