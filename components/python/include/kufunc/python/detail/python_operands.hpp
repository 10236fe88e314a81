#pragma once

#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/python/detail/python_array.hpp>

#include <cstdint>
#include <vector>

namespace kufunc::detail {

/// Turns one call's Python objects into operands, and keeps their memory until it ends.
class PythonOperands {
 public:
  explicit PythonOperands(std::string_view name) : name_(name) {}

  /// A Python number is weak. NumPy's scalars are arrays without axes, as they are to NumPy.
  AnyOperand add(nb::handle object, bool is_written = false) {
    PyObject* const raw = object.ptr();
    if (PyBool_Check(raw)) return raw == Py_True;
    if (nb::isinstance<PythonArray>(object) || nb::hasattr(object, "__dlpack__"))
      return add_array(import_array(object), is_written);
    if (nb::hasattr(object, "__array_interface__") && nb::hasattr(object, "__float__") &&
        !is_written)
      return add_array(import_array(object.attr("__array__")()), false);
    if (PyFloat_Check(raw)) return PyFloat_AsDouble(raw);
    if (PyComplex_Check(raw))
      return Kokkos::complex<double>(PyComplex_RealAsDouble(raw), PyComplex_ImagAsDouble(raw));
    if (PyLong_Check(raw)) return as_integer(object);
    throw TypeError(concat(name_, ": an operand is a number or has __dlpack__, and not a ",
                           Py_TYPE(raw)->tp_name));
  }

  bool has_device_array() const { return has_device_array_; }

  /// Follows the call. It needs no GIL.
  void finish() const {
    for (const Realigned& array : outputs_) copy_parts(array.copy, array.original);
    if (has_foreign_device_array_) DeviceSpace{}.fence("kufunc::python");
  }

  ~PythonOperands() {
    // A call that throws may have begun to read.
    if (has_foreign_device_array_ && std::uncaught_exceptions() > 0) wait_for_devices();
  }
  PythonOperands(const PythonOperands&) = delete;
  PythonOperands& operator=(const PythonOperands&) = delete;

 private:
  struct Realigned {
    Tensor original;
    Tensor copy;
  };

  AnyOperand as_integer(nb::handle object) const {
    if (std::int64_t value = 0; nb::try_cast(object, value)) return value;
    if (std::uint64_t value = 0; nb::try_cast(object, value)) return value;
    throw OverflowError(concat(name_, ": an integer does not fit 64 bits"));
  }

  AnyOperand add_array(const PythonArray& array, bool is_written) {
    // A producer's deleter may need the GIL, so the last share in its tensor ends here.
    owners_.push_back(array.tensor.owner);
    const Tensor tensor =
        is_half_aligned(array.tensor) ? realigned(array.tensor, is_written) : array.tensor;
    if (tensor.is_on_host()) return tensor.view<Kokkos::HostSpace>();
    has_device_array_ = true;
    has_foreign_device_array_ = has_foreign_device_array_ || array.is_foreign;
    return tensor.view<DeviceSpace::memory_space>();
  }

  /// NumPy aligns a complex number to one part, and Kokkos to both.
  static bool is_half_aligned(const Tensor& tensor) {
    const auto size = static_cast<std::uintptr_t>(size_of(tensor.dtype));
    return kind_of(tensor.dtype) == Kind::complex && element_count(tensor.shape) > 0 &&
           reinterpret_cast<std::uintptr_t>(tensor.data) % size == size / 2;
  }

  Tensor realigned(const Tensor& tensor, bool is_written) {
    Tensor copy = with_space_of(tensor, [&]<class Space>(const Space& exec) {
      return Tensor::of(allocate_any_view<typename Space::memory_space>(
          exec, name_, tensor.dtype, tensor.shape, Order::row_major));
    });
    copy_parts(tensor, copy);
    copy.is_read_only = tensor.is_read_only;
    if (is_written && !tensor.is_read_only) outputs_.push_back({tensor, copy});
    return copy;
  }

  void copy_parts(const Tensor& from, const Tensor& to) const {
    for (const int part : {0, 1}) {
      const auto part_of = [&](const Tensor& whole) {
        ArrayRef array =
            make_array_ref(whole.data, size_of(whole.dtype), whole.shape, whole.strides);
        array.element_size /= 2;
        array.data += part * array.element_size;
        return array;
      };
      with_space_of(
          from, [&](const auto& exec) { copy_elements(&exec, name_, part_of(from), part_of(to)); });
    }
  }

  std::string_view name_;
  std::vector<std::shared_ptr<void>> owners_;
  std::vector<Realigned> outputs_;
  bool has_device_array_ = false;
  bool has_foreign_device_array_ = false;
};

}  // namespace kufunc::detail
