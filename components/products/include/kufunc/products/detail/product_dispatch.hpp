#pragma once

#include <kufunc/products/detail/device_dots.hpp>
#include <kufunc/products/detail/device_tiles.hpp>
#include <kufunc/products/detail/host_dots.hpp>
#include <kufunc/products/detail/host_tiles.hpp>
#include <kufunc/products/detail/small_product.hpp>

#include <span>
#include <string_view>

namespace kufunc::detail {

/// Named for the linker's message to a program that lacks that target.
std::span<const SliceLaunch> products_from_kufunc_builtins(std::string_view name, bool on_host);

/// The ranks are those of the two inputs' cores.
template <int RankA, int RankB>
struct ProductDispatcher : UfuncTraits {
  static constexpr bool is_dispatcher = true;

  static std::span<const SliceLaunch> library_loops(std::string_view name, bool on_host) {
    return products_from_kufunc_builtins(name, on_host);
  }

  template <class Space, class T>
  static void run(const SliceCall& call) {
    const Product product = product_of(call);
    if constexpr (Real<T>) {
      // Beyond these sizes the general kernels do as well.
      constexpr int largest = RunsOnHost<Space> ? 6 : 4;
      const auto unrolled = [&]<int Side>(std::integral_constant<int, Side>) {
        run_slices<Space, SmallOperands<T, RankA, RankB, Side>>(call, SmallProduct{});
      };
      const bool is_cube = (RankA == 1 || product.rows == product.depth) &&
                           (RankB == 1 || product.columns == product.depth);
      if (is_cube && with_static_extent<largest>(product.depth, unrolled)) return;
      if constexpr (RunsOnHost<Space> && RankA == 2 && RankB == 2) {
        if (is_tall_by_square(product) && product.depth <= largest)
          return ProductDispatcher<1, 2>::run<Space, T>(RowsAsSlices(call).call());
      }
    }
    if constexpr (RunsOnHost<Space>) {
      run_on_host<ProductElement<T>>(call, product);
    } else {
      run_on_device<ProductElement<T>>(*std::get<const Space*>(call.exec), call, product);
    }
  }

  template <class T, class Space>
  static void run_on_device(const Space& exec, const SliceCall& call, const Product& product) {
    // From the sweeps on an H100. A thread's work on two matrices grows faster than their bytes.
    const std::int64_t max_bytes_for_a_thread = has_tiles(product) ? 304 : 1100;
    if (call.elements_per_slice() * as_signed(sizeof(T)) <= max_bytes_for_a_thread &&
        product.depth > 0) {
      return launch_small<T>(exec, call);
    }
    if constexpr (RankA == 2 && RankB == 2) {
      if (has_tiles(product) && !starves_tiles(call, product))
        return launch_tiles<T>(exec, call, product);
    }
    launch_dots<T>(exec, call, product);
  }

 private:
  template <class T, class Space>
  static void launch_small(const Space& exec, const SliceCall& call) {
    launch_thread_slices(
        exec, call,
        SliceBody<SmallProduct, SmallOperands<T, RankA, RankB, dynamic_extent>>({}, call));
  }

  /// As when one small matrix turns many points. Tiles would then be mostly edge.
  static bool is_tall_by_square(const Product& product) {
    return product.rows > 4 * product.depth && product.columns == product.depth &&
           product.depth > 1;
  }

  static bool has_tiles(const Product& product) {
    return product.rows > 1 && product.columns > 1 && product.depth > 0;
  }

  template <class T>
  static void run_on_host(const SliceCall& call, const Product& product) {
    if constexpr (RankA == 2 && RankB == 2) {
      if (has_tiles(product)) return HostTiles<T>::run(call, product);
    }
    HostDots<T>(call, product).run();
  }
};

}  // namespace kufunc::detail
