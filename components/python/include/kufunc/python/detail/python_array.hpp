#pragma once

#include <kufunc/kufunc.hpp>
#include <kufunc/python/detail/lifetime.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <optional>
#include <string>
#include <utility>

// `kufunc.Array`, and both sides of Python's protocol for DLPack.
namespace kufunc::detail {

namespace nb = nanobind;

using DeviceSpace = Kokkos::DefaultExecutionSpace;
using HostSideSpace = Kokkos::DefaultHostExecutionSpace;

/// Calls `use(exec)` for the side that holds the array. All work from Python goes to the default
/// instances.
template <class Use>
auto with_space_of(const Tensor& tensor, const Use& use) {
  if (tensor.is_on_host()) return use(HostSideSpace{});
  return use(DeviceSpace{});
}

struct PythonArray {
  Tensor tensor;
  /// Another library may use its memory at any time, on streams that kufunc does not know.
  bool is_foreign = false;

  /// Calls `use(exec, view)`, without the GIL.
  template <class Use>
  auto on_its_side(const Use& use) const {
    require_kokkos();
    const nb::gil_scoped_release while_working;
    return with_space_of(tensor, [&]<class Space>(const Space& exec) {
      return use(exec, tensor.view<typename Space::memory_space>());
    });
  }

  PythonArray copied(bool to_host_memory) const {
    return on_its_side([&](const auto& exec, const auto& view) -> PythonArray {
      if (to_host_memory) return {Tensor::of(kufunc::to_host(exec, view))};
      const auto copy = kufunc::to_device(view);
      if (is_foreign) DeviceSpace{}.fence("kufunc::python");
      return {Tensor::of(copy)};
    });
  }
};

template <class Managed>
inline constexpr bool is_versioned = std::same_as<Managed, DLManagedTensorVersioned>;
template <class Managed>
inline constexpr const char* capsule_name =
    is_versioned<Managed> ? "dltensor_versioned" : "dltensor";

/// A consumer renames the capsule when it takes over the tensor.
template <class Managed>
nb::object capsule_of(const Tensor& tensor, [[maybe_unused]] bool is_copy) {
  auto* const managed = tensor.exported<Managed>();
  if constexpr (is_versioned<Managed>)
    managed->flags |= is_copy ? DLPACK_FLAG_BITMASK_IS_COPIED : 0;
  PyObject* const capsule = PyCapsule_New(managed, capsule_name<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, capsule_name<Managed>) == 0) return;
    auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(self, capsule_name<Managed>));
    unused->deleter(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  managed->deleter(managed);
  throw nb::python_error();
}

template <class Managed>
Tensor take_from_capsule(nb::handle capsule) {
  auto* const managed =
      static_cast<Managed*>(PyCapsule_GetPointer(capsule.ptr(), capsule_name<Managed>));
  const char* const used = is_versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";
  if (managed == nullptr || PyCapsule_SetName(capsule.ptr(), used) != 0) throw nb::python_error();
  return Tensor::adopt(managed);
}

/// The producer makes kufunc's stream wait for the work that writes the array.
inline PythonArray import_array(nb::handle object) {
  if (nb::isinstance<PythonArray>(object)) return nb::cast<const PythonArray&>(object);
  using namespace nb::literals;
  std::optional<std::intptr_t> stream;
  if constexpr (!RunsOnHost<DeviceSpace>) {
    const auto type = nb::cast<int>(nb::int_(object.attr("__dlpack_device__")()[0]));
    if (!is_host_memory(static_cast<MemoryKind>(type))) stream = stream_number(DeviceSpace{});
  }
  const nb::object produce = object.attr("__dlpack__");
  nb::object capsule;
  try {
    capsule = produce("stream"_a = stream,
                      "max_version"_a = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION));
  } catch (const nb::python_error& error) {
    // The protocol asks this of a consumer, for producers before version 1.0.
    if (!error.matches(PyExc_TypeError)) throw;
    capsule = produce("stream"_a = stream);
  }
  Tensor tensor = PyCapsule_IsValid(capsule.ptr(), capsule_name<DLManagedTensor>) != 0
                      ? take_from_capsule<DLManagedTensor>(capsule)
                      : take_from_capsule<DLManagedTensorVersioned>(capsule);
  if (!tensor.is_on_host()) tensor.check_is_in<DeviceSpace::memory_space>(default_device_number());
  return {std::move(tensor), true};
}

inline std::pair<int, int> dlpack_device(const PythonArray& array) {
  return {array.tensor.device.device_type, array.tensor.device.device_id};
}

inline nb::object export_array(const PythonArray& array, std::optional<std::intptr_t> stream,
                               std::optional<std::pair<int, int>> max_version,
                               std::optional<std::pair<int, int>> device,
                               std::optional<bool> copy) {
  constexpr std::intptr_t unordered = -1;
  const bool moves = device && *device != dlpack_device(array);
  if (moves && (device->first != kDLCPU || copy == false))
    throw nb::buffer_error("__dlpack__: the array is on another device");
  const bool is_on_host = moves || array.tensor.is_on_host();
  if (is_on_host && stream && *stream != unordered)
    throw nb::value_error("__dlpack__: an array on the host has no stream");

  const bool is_copy = moves || copy == true;
  const Tensor tensor = is_copy ? array.copied(is_on_host).tensor : array.tensor;
  if (!is_on_host && stream != unordered) {
    require_kokkos();
    const nb::gil_scoped_release while_waiting;
    order_stream_after(DeviceSpace{}, stream);
  }
  if (max_version && max_version->first >= 1)
    return capsule_of<DLManagedTensorVersioned>(tensor, is_copy);
  if (tensor.is_read_only)
    throw nb::buffer_error("__dlpack__: only DLPack 1.0 or later can mark an array as read-only");
  return capsule_of<DLManagedTensor>(tensor, is_copy);
}

template <class T>
nb::object as_python_number(const T& value) {
  if constexpr (std::integral<T>) {
    return nb::cast(value);
  } else if constexpr (Complex<T>) {
    return nb::steal(PyComplex_FromDoubles(value.real(), value.imag()));
  } else {
    return nb::float_(static_cast<double>(value));
  }
}

inline nb::object item_of(const PythonArray& array) {
  if (element_count(array.tensor.shape) != 1)
    throw nb::value_error("only an array of one element converts to a number");
  const Tensor copy = array.copied(true).tensor;
  return visit_dtype(copy.dtype, [&]<class T>(std::type_identity<T>) {
    return as_python_number(*static_cast<const T*>(copy.data));
  });
}

inline nb::tuple as_tuple(const Shape& shape) {
  nb::list extents;
  for (const std::int64_t extent : shape) extents.append(extent);
  return nb::tuple(extents);
}

inline void bind_array(nb::module_& scope) {
  using namespace nb::literals;
  const auto text = [](const PythonArray& self) {
    return self.on_its_side([](const auto& exec, const auto& view) { return print(exec, view); });
  };
  const auto as_numpy = [](nb::handle self, nb::handle dtype, nb::handle copy) {
    const nb::module_ numpy = nb::module_::import_("numpy");
    return numpy.attr("array")(numpy.attr("from_dlpack")(self), "dtype"_a = dtype, "copy"_a = copy);
  };
  nb::class_<PythonArray>(scope, "Array", "A Kokkos array. Other libraries take it by DLPack.")
      .def_prop_ro("shape", [](const PythonArray& self) { return as_tuple(self.tensor.shape); })
      .def_prop_ro("ndim", [](const PythonArray& self) { return self.tensor.shape.rank(); })
      .def_prop_ro("dtype", [](const PythonArray& self) { return to_string(self.tensor.dtype); })
      .def("__dlpack_device__", dlpack_device)
      .def("__dlpack__", export_array, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__array__", as_numpy, "dtype"_a = nb::none(), "copy"_a = nb::none())
      .def("item", item_of)
      .def("__bool__", [](const PythonArray& self) { return nb::bool_(item_of(self)); })
      .def("__int__", [](const PythonArray& self) { return nb::int_(item_of(self)); })
      .def("__float__", [](const PythonArray& self) { return nb::float_(item_of(self)); })
      .def("__str__", text)
      .def("__repr__", [](const PythonArray& self) {
        return concat("<kufunc.Array of ", self.tensor.dtype, ", shape ", self.tensor.shape, ">");
      });
}

}  // namespace kufunc::detail
