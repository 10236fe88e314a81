#pragma once

#include <kufunc/backend/interchange.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/any_view.hpp>

#include <array>
#include <concepts>
#include <dlpack/dlpack.h>
#include <memory>
#include <span>
#include <utility>

#if !defined(DLPACK_MAJOR_VERSION) || DLPACK_MAJOR_VERSION != 1
#error "kufunc needs the header of DLPack 1.x"
#endif

namespace kufunc::detail {

/// A process that is forked from one in which Kokkos runs has neither its threads nor its GPU.
inline bool is_forked_from_kokkos = false;

inline bool is_kokkos_usable() { return Kokkos::is_initialized() && !is_forked_from_kokkos; }

/// Kokkos aborts if a View ends after it has. Another library cannot know when that is, so such a
/// View is left to the end of the process.
template <class View>
std::shared_ptr<void> outliving_kokkos(const View& view) {
  return std::shared_ptr<View>(new View(view), [](const View* held) {
    if (is_kokkos_usable()) delete held;
  });
}

inline DLDataType to_dlpack_type(DType dtype) {
  constexpr std::array codes{kDLBool, kDLUInt, kDLInt, kDLFloat, kDLComplex};
  return {static_cast<std::uint8_t>(codes.at(static_cast<std::size_t>(kind_of(dtype)))),
          static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

inline DType from_dlpack_type(DLDataType type) {
  for (const DType dtype : all_dtypes) {
    const DLDataType known = to_dlpack_type(dtype);
    if (known.code == type.code && known.bits == type.bits && type.lanes == 1) return dtype;
  }
  throw TypeError(concat("from_dlpack: no dtype has DLPack's type code ", int{type.code}, ", with ",
                         int{type.bits}, " bits and ", counted(type.lanes, "lane")));
}

/// An array in any memory, as DLPack describes it, with a share in its ownership.
struct Tensor {
  void* data;
  DType dtype;
  Shape shape;
  Strides strides;
  bool is_read_only;
  DLDevice device;
  std::shared_ptr<void> owner;

  template <class Memory>
  static Tensor of(const AnyView<Memory>& view) {
    constexpr MemoryKind kind = kind_of_memory<Memory>();
    static_assert(kind != MemoryKind::unknown, "kufunc: DLPack has no name for this memory space.");
    const DLDevice device{static_cast<DLDeviceType>(kind),
                          is_host_memory(kind) ? 0 : device_number_of(view.data())};
    return {view.data(),      view.dtype(), view.shape(),          view.strides(),
            view.read_only(), device,       outliving_kokkos(view)};
  }

  /// `Managed` is a DLManagedTensorVersioned, or the DLManagedTensor of producers before 1.0.
  template <class Managed>
  static Tensor adopt(Managed* managed) {
    if (managed == nullptr) throw ValueError("from_dlpack: the tensor is null");
    std::shared_ptr<Managed> owner(managed, [](Managed* held) {
      if (held->deleter != nullptr) held->deleter(held);
    });
    bool is_read_only = false;
    if constexpr (std::same_as<Managed, DLManagedTensorVersioned>) {
      if (managed->version.major != DLPACK_MAJOR_VERSION) {
        throw ValueError(concat("from_dlpack: the tensor has DLPack's version ",
                                managed->version.major, ", and kufunc reads version 1"));
      }
      is_read_only = (managed->flags & DLPACK_FLAG_BITMASK_READ_ONLY) != 0;
    }

    const DLTensor& given = managed->dl_tensor;
    if (given.ndim < 0 || given.ndim > max_rank)
      throw ShapeError(concat("from_dlpack: an array has 0 to 8 axes, and not ", given.ndim));
    if (given.ndim > 0 && given.shape == nullptr)
      throw ValueError("from_dlpack: the tensor has axes, but no shape");
    const auto rank = static_cast<std::size_t>(given.ndim);
    const Shape shape(std::span(given.shape, rank));
    check_shape("from_dlpack", shape);
    return {
        given.data == nullptr ? nullptr : static_cast<std::byte*>(given.data) + given.byte_offset,
        from_dlpack_type(given.dtype),
        shape,
        given.strides == nullptr ? dense_strides(shape) : Strides(std::span(given.strides, rank)),
        is_read_only,
        given.device,
        std::move(owner)};
  }

  MemoryKind memory() const {
    constexpr int max_kind = 255;
    const int type = device.device_type;
    return type >= 0 && type <= max_kind ? static_cast<MemoryKind>(type) : MemoryKind::unknown;
  }
  bool is_on_host() const { return is_host_memory(memory()); }

  template <class Memory>
  void check_is_in(int number) const {
    constexpr MemoryKind wanted = kind_of_memory<Memory>();
    if (!serves_as(memory(), wanted)) {
      throw ValueError(concat("from_dlpack: the tensor has DLPack's device type ",
                              int{device.device_type}, ", and the memory space ", Memory::name(),
                              " has ", static_cast<int>(wanted)));
    }
    if (is_on_one_gpu(memory()) && device.device_id != number) {
      throw ValueError(concat("from_dlpack: the tensor is on GPU ", device.device_id,
                              ", and not on GPU ", number));
    }
  }

  /// The producer may reuse the memory at once, so kernels that still use it have to end first.
  void wait_before_release() {
    owner = std::shared_ptr<void>(nullptr, [held = owner](void* /*nothing*/) mutable {
      if (is_kokkos_usable()) wait_for_devices();
      held.reset();
    });
  }

  template <class Memory>
  AnyView<Memory> view() const {
    return is_read_only
               ? AnyView<Memory>(static_cast<const void*>(data), dtype, shape, strides, owner)
               : AnyView<Memory>(data, dtype, shape, strides, owner);
  }

  template <class Managed>
  Managed* exported() const;
};

template <class Managed>
Managed* Tensor::exported() const {
  struct Export {
    Tensor tensor;
    Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): it is filled below
  };
  auto* const held = new Export{*this};
  Managed& managed = held->managed;
  managed.manager_ctx = held;
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  managed.dl_tensor = {element_count(shape) == 0 ? nullptr : data,
                       device,
                       shape.rank(),
                       to_dlpack_type(dtype),
                       held->tensor.shape.begin(),
                       held->tensor.strides.begin(),
                       0};
  if constexpr (std::same_as<Managed, DLManagedTensorVersioned>) {
    managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    managed.flags = is_read_only ? DLPACK_FLAG_BITMASK_READ_ONLY : 0;
  }
  return &managed;
}

}  // namespace kufunc::detail
