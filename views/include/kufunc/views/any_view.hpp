#pragma once

#include <kufunc/views/detail/as_operand.hpp>
#include <kufunc/views/strided_view.hpp>

#include <Kokkos_Core.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

void check_type_and_shape(DType dtype, const Shape& shape);
void check_description(const void* data, DType dtype, const Shape& shape, const Strides& strides);

/// The bytes that a dense array needs. Throws if no array has that dtype and shape.
std::size_t allocation_size(DType dtype, const Shape& shape);

struct ViewType {
  DType dtype;
  int rank;
  bool read_only;
};
[[noreturn]] void throw_wrong_view_type(const std::string& label, ViewType held, ViewType wanted);

}  // namespace detail

/// An array whose element type and rank are known only at run time. It lives on the host, wherever
/// its elements are, and shares ownership with the View or other owner that it came from.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class AnyView {
 public:
  using memory_space = MemorySpace;

  /// An empty float64 array of shape (0).
  AnyView() = default;

  template <detail::TypedView V>
    requires std::same_as<typename V::memory_space, MemorySpace>
  AnyView(const V& view)
      : data_(view.data()),
        dtype_(dtype_of<typename V::value_type>),
        read_only_(std::is_const_v<typename V::value_type>),
        shape_(detail::shape_of(view)),
        strides_(detail::strides_of(view)),
        owner_(detail::owner_of(view)) {
    static_assert(dtype_of<typename V::value_type> != DType::user,
                  "kufunc: an AnyView holds built-in element types only.");
    if constexpr (detail::ForeignNumber<typename V::value_type>)
      detail::check_description(data_, dtype_, shape_, strides_);
  }

  /// An array that has `array_traits`. Unless they name an owner, the caller keeps it alive.
  template <detail::ForeignArray A>
    requires std::same_as<typename detail::OperandOf<A>::memory_space, MemorySpace>
  explicit AnyView(A&& array) : AnyView(detail::as_lasting_operand(std::forward<A>(array))) {}

  /// Describes memory that the caller keeps alive. Strides count elements. A pointer to const
  /// gives a read-only view.
  template <class T>
  AnyView(T* data, DType dtype, const Shape& shape, const Strides& strides)
      : data_(data),
        dtype_(dtype),
        read_only_(std::is_const_v<T>),
        shape_(shape),
        strides_(strides) {
    detail::check_description(data, dtype, shape, strides);
  }

  /// Also shares in `owner`, which is released once, by the last view that is made from this one.
  /// Kernels that use the memory may still be running then.
  template <class T>
  AnyView(T* data, DType dtype, const Shape& shape, const Strides& strides,
          std::shared_ptr<void> owner, std::string label = {})
      : AnyView(data, dtype, shape, strides) {
    owner_ = detail::adopt(owner_, std::move(owner), std::move(label));
  }

  /// A new, uninitialised array, allocated in the order of `exec`'s work.
  template <class ExecutionSpace>
    requires Kokkos::is_execution_space_v<ExecutionSpace>
  static AnyView allocate(const ExecutionSpace& exec, const std::string& label, DType dtype,
                          const Shape& shape, Order order = Order::row_major) {
    const Kokkos::View<std::byte*, MemorySpace> bytes(
        Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label),
        detail::allocation_size(dtype, shape));
    AnyView result(bytes.data(), dtype, shape, dense_strides(shape, order));
    result.owner_ = detail::share<MemorySpace>(bytes);
    return result;
  }

  DType dtype() const { return dtype_; }
  int rank() const { return shape_.rank(); }
  const Shape& shape() const { return shape_; }
  const Strides& strides() const { return strides_; }
  std::int64_t extent(detail::Int64Argument axis) const {
    return detail::along_axis("extent", shape_.begin(), rank(), axis.get(), 1);
  }
  std::int64_t stride(detail::Int64Argument axis) const {
    return detail::along_axis("stride", strides_.begin(), rank(), axis.get(), 0);
  }
  std::int64_t size() const { return element_count(shape_); }
  bool read_only() const { return read_only_; }
  std::string label() const { return owner_.label(); }

  /// Element (0, ..., 0). Do not write through it if the view is read-only.
  void* data() const { return const_cast<void*>(data_); }

  /// The same array with its type restored. Throws TypeError or ShapeError if it has another.
  template <class T, int Rank>
  StridedView<T, Rank, MemorySpace> as() const {
    if (dtype_of<T> != dtype_ || Rank != rank() || (read_only_ && !std::is_const_v<T>)) {
      detail::throw_wrong_view_type(label(), {dtype_, rank(), read_only_},
                                    {dtype_of<T>, Rank, std::is_const_v<T>});
    }
    return detail::make_strided_view<Rank>(*this, static_cast<T*>(data()), shape_, strides_);
  }

 private:
  friend detail::OwnerAccess;

  const void* data_ = nullptr;
  DType dtype_ = DType::float64;
  bool read_only_ = false;
  Shape shape_{0};
  Strides strides_{0};
  detail::Owner<MemorySpace> owner_;
};

template <detail::TypedView V>
AnyView(V) -> AnyView<typename V::memory_space>;
template <detail::ForeignArray A>
AnyView(A&&) -> AnyView<typename detail::OperandOf<A>::memory_space>;

}  // namespace kufunc
