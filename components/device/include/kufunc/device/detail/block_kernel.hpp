#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/device/arrays.hpp>
#include <kufunc/device/block.hpp>

#include <array>
#include <utility>

// Reads from a kernel's parameters which arrays it wants, and lays them out in a block's scratch:
// the static ones, then the dynamic bytes, then on a host the threads' variables.
namespace kufunc::detail {

/// This alignment is enough for any element, and for a GPU's widest access to every array.
inline constexpr std::int64_t block_alignment = 64;

KOKKOS_FUNCTION constexpr std::int64_t block_aligned(std::int64_t bytes) {
  return (bytes + block_alignment - 1) / block_alignment * block_alignment;
}

/// Where one parameter's own bytes, or the dynamic ones, start.
struct ParameterStorage {
  std::byte* shared;
  std::byte* dynamic;
  std::byte* per_thread;
  int dynamic_bytes;
};

template <class Parameter>
struct KernelParameter {};

template <class V>
concept SharedView = std::same_as<V, SliceView<typename V::data_type, Kokkos::LayoutRight>> &&
                     std::is_trivially_copyable_v<typename V::value_type> &&
                     alignof(typename V::value_type) <= block_alignment;

template <SharedView V>
  requires(V::rank_dynamic() == 0)
struct KernelParameter<V> {
  static constexpr ScratchNeeds needs{block_aligned(sizeof(typename V::data_type)), 0};

  KOKKOS_FORCEINLINE_FUNCTION static V at(const ParameterStorage& storage) {
    return V(reinterpret_cast<V::value_type*>(storage.shared));
  }
};

template <SharedView V>
  requires(V::rank_dynamic() == 1 && V::rank() == 1)
struct KernelParameter<V> {
  static constexpr ScratchNeeds needs{};

  KOKKOS_FORCEINLINE_FUNCTION static V at(const ParameterStorage& storage) {
    using T = V::value_type;
    return V(reinterpret_cast<T*>(storage.dynamic),
             static_cast<unsigned>(storage.dynamic_bytes) / sizeof(T));
  }
};

template <class T>
  requires(std::is_trivially_copyable_v<T> && alignof(T) <= block_alignment)
struct KernelParameter<device::PerThread<T>> {
  static constexpr ScratchNeeds needs{0, sizeof(T)};

  KOKKOS_FORCEINLINE_FUNCTION KernelParameter() {
  }  // NOLINT(modernize-use-equals-default): `own` is not initialised

  KOKKOS_FORCEINLINE_FUNCTION device::PerThread<T> at(
      [[maybe_unused]] const ParameterStorage& storage) {
    KOKKOS_IF_ON_DEVICE((return device::PerThread<T>(&own);))
    KOKKOS_IF_ON_HOST((return device::PerThread<T>(reinterpret_cast<T*>(storage.per_thread));))
  }

  /// A device thread's variable, which lasts until the kernel has returned.
  union {
    T own;
  };
};

template <class Parameter>
concept Suppliable = requires { KernelParameter<std::remove_cvref_t<Parameter>>::needs; };

template <class... Parameters>
class ParameterList {
  static constexpr std::size_t count = sizeof...(Parameters);

  /// The scratch that the parameters before `end` need.
  static consteval ScratchNeeds before(std::size_t end) {
    const std::array<ScratchNeeds, count> each{KernelParameter<Parameters>::needs...};
    ScratchNeeds sum;
    for (std::size_t i = 0; i != end; ++i) {
      sum.static_bytes += each[i].static_bytes;
      sum.bytes_per_thread += each[i].bytes_per_thread;
    }
    return sum;
  }
  template <std::size_t I>
  static constexpr std::int64_t shared_before = before(I).static_bytes;
  template <std::size_t I>
  static constexpr std::int64_t per_thread_before = before(I).bytes_per_thread;

 public:
  static constexpr ScratchNeeds needs = before(count);

  KOKKOS_FUNCTION static std::int64_t bytes(const LaunchGeometry& geometry, bool on_host) {
    if (!on_host) return shared_before<count> + geometry.dynamic_bytes;
    return shared_before<count> + block_aligned(geometry.dynamic_bytes) +
           per_thread_before<count> * slots(geometry);
  }

  template <class Kernel, class Block>
  KOKKOS_FORCEINLINE_FUNCTION static void call(const Kernel& kernel, const Block& block,
                                               const LaunchGeometry& geometry, std::byte* scratch) {
    if (geometry.static_bytes != shared_before<count>)
      Kokkos::abort(
          "kufunc: a shared array's size differs between host and device; use warp::max_size, not "
          "warp::size.");
    call(kernel, block, geometry, scratch, std::index_sequence_for<Parameters...>{});
  }

 private:
  /// The number of threads, rounded up so that every variable's array is aligned.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t slots(const LaunchGeometry& geometry) {
    return block_aligned(geometry.block.count());
  }

  template <class Kernel, class Block, std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION static void call(const Kernel& kernel, const Block& block,
                                               const LaunchGeometry& geometry, std::byte* scratch,
                                               std::index_sequence<I...> /*parameters*/) {
    std::byte* const dynamic = scratch + shared_before<count>;
    [[maybe_unused]] std::byte* const per_thread = dynamic + block_aligned(geometry.dynamic_bytes);
    // The lambda passes the arrays as lvalues, which a parameter may take by value or by any
    // reference.
    [&](auto... arrays) { kernel(block, arrays...); }(KernelParameter<Parameters>{}.at(
        {scratch + shared_before<I>, dynamic, per_thread + per_thread_before<I> * slots(geometry),
         geometry.dynamic_bytes})...);
  }
};

/// This is never defined, and is for use in decltype.
template <class Block, class Result, class Kernel, class First, Suppliable... Rest, bool NoThrow>
  requires std::convertible_to<const Block&, First>
ParameterList<std::remove_cvref_t<Rest>...> parameters_in(Result (Kernel::*)(First, Rest...)
                                                              const noexcept(NoThrow));

template <class Kernel, class Block>
consteval auto find_parameters() {
  if constexpr (requires { parameters_in<Block>(&Kernel::operator()); }) {
    return std::type_identity<decltype(parameters_in<Block>(&Kernel::operator()))>{};
  } else if constexpr (requires { parameters_in<Block>(&Kernel::template operator()<Block>); }) {
    return std::type_identity<decltype(parameters_in<Block>(&Kernel::template operator()<Block>))> {
    };
  } else {
    static_assert(std::is_void_v<Kernel>,
                  "kufunc: a kernel's const operator() takes the block, and then only SharedArray, "
                  "DynamicSharedArray and PerThread parameters.");
    return std::type_identity<void>{};
  }
}

/// The kernel's ParameterList, or void after a compile-time error.
template <class Kernel, class Block>
using ParametersOf = decltype(find_parameters<Kernel, Block>())::type;

/// The Kokkos functor for a kernel. A host keeps its scratch at level 1, where there is more room.
template <class Space, class Block, class Kernel>
struct BlockKernel {
  using Parameters = ParametersOf<Kernel, Block>;
  static constexpr int level = RunsOnHost<Space> ? 1 : 0;

  Kernel kernel;
  LaunchGeometry geometry;

  std::size_t scratch_bytes() const {
    return static_cast<std::size_t>(Parameters::bytes(geometry, RunsOnHost<Space>) +
                                    block_alignment);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(
      const Kokkos::TeamPolicy<Space>::member_type& team) const {
    // Nothing else takes from this scratch, so only its start is needed.
    auto* const start = static_cast<std::byte*>(team.team_scratch(int{level}).get_shmem(0));
    const auto lead = -reinterpret_cast<std::uintptr_t>(start) % block_alignment;
    std::byte* const scratch = level == 0 ? as_shared<16>(start + lead) : start + lead;
    Parameters::call(kernel, Block(team, geometry), geometry, scratch);
    intrinsics::exit_block(team);
  }
};

}  // namespace kufunc::detail
