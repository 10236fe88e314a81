#pragma once

#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/call/ufunc_traits.hpp>
#include <kufunc/products/detail/device_dots.hpp>
#include <kufunc/products/detail/device_tiles.hpp>
#include <kufunc/products/detail/host_dots.hpp>
#include <kufunc/products/detail/host_tiles.hpp>
#include <kufunc/products/detail/kernel_product.hpp>
#include <kufunc/products/detail/kernel_product_checks.hpp>
#include <kufunc/products/detail/small_product.hpp>

#include <span>
#include <string_view>

namespace kufunc::detail {

/// The built-in table defines this. Its name appears in the linker's error if a program does not
/// link `kufunc::builtins`.
std::span<const SliceLaunch> products_from_kufunc_builtins(std::string_view name, bool on_host);

/// The ranks are those of the two inputs' cores.
template <int RankA, int RankB>
struct ProductDispatcher : UfuncTraits {
  static constexpr bool is_dispatcher = true;
  static constexpr bool runs_in_kernel = true;

  static std::span<const SliceLaunch> library_loops(std::string_view name, bool on_host) {
    return products_from_kufunc_builtins(name, on_host);
  }

  template <class Space, class T>
  static void run(const SliceCall& call) {
    const Product product = product_of(call);
    if constexpr (Real<T>) {
      constexpr int max_order = RunsOnHost<Space> ? HostTuning::Products::max_unrolled_order
                                                  : DeviceTuning::Products::max_unrolled_order;
      const auto unrolled = [&]<int Side>(std::integral_constant<int, Side>) {
        run_slices<Space, SmallOperands<T, RankA, RankB, Side>>(call, SmallProduct{});
      };
      const bool is_square = (RankA == 1 || product.rows == product.depth) &&
                             (RankB == 1 || product.columns == product.depth);
      if (is_square && with_static_extent<max_order>(product.depth, unrolled)) return;
      if constexpr (RunsOnHost<Space> && RankA == 2 && RankB == 2) {
        if (is_tall_by_square(product) && product.depth <= max_order)
          return ProductDispatcher<1, 2>::run<Space, T>(RowsAsSlices(call).call());
      }
    }
    if constexpr (RankA == 2 && RankB == 2 && (Real<T> || Complex<T>)) {
      if (run_in_vendor_library(call, product, dtype_of<T>)) return;
    }
    if constexpr (RunsOnHost<Space>) {
      run_on_host<ProductElement<T>>(call, product);
    } else {
      run_on_device<ProductElement<T>>(*std::get<const Space*>(call.exec), call, product);
    }
  }

  template <class F, class Listed, class Args>
  KOKKOS_FORCEINLINE_FUNCTION static void run_in_kernel(const char* name, const Args& args) {
    if constexpr (KernelProductArguments<RankA, RankB, F, Args>) {
      using T = KernelGufuncType<F, ProductDispatcher, Listed, Args>;
      if constexpr (!std::is_void_v<T>) KernelProduct<T, RankA, RankB, Args>(name, args).run();
    }
  }

  template <class T, class Space>
  static void run_on_device(const Space& exec, const SliceCall& call, const Product& product) {
    using Tuning = DeviceTuning::Products;
    const std::int64_t max_bytes_for_a_thread = has_tiles(product)
                                                    ? Tuning::max_thread_bytes_for_matrices
                                                    : Tuning::max_thread_bytes_for_vectors;
    if (call.elements_per_slice() * as_signed(sizeof(T)) <= max_bytes_for_a_thread &&
        product.depth > 0) {
      return launch_small<T>(exec, call, product);
    }
    if constexpr (RankA == 2 && RankB == 2) {
      if (has_tiles(product) && !starves_tiles(call, product))
        return launch_tiles<T>(exec, call, product);
    }
    launch_dots<T>(exec, call, product);
  }

 private:
  /// Reals have a kernel for each of the four products. The rarer types share that of `matmul`.
  template <class T, class Space>
  static void launch_small(const Space& exec, const SliceCall& call, const Product& product) {
    constexpr int rank_a = Real<T> ? RankA : 2;
    constexpr int rank_b = Real<T> ? RankB : 2;
    using Body = SliceBody<SmallProduct, SmallOperands<T, rank_a, rank_b, dynamic_extent>>;
    const SmallProduct functor{product.conjugates_a};
    if constexpr (rank_a == RankA && rank_b == RankB) {
      launch_thread_slices(exec, call, Body(functor, call));
    } else {
      const std::array layouts = matrix_layouts(product);
      SliceCall matrices = call;
      matrices.layouts = layouts;
      launch_thread_slices(exec, matrices, Body(functor, matrices));
    }
  }

  /// This holds when, say, one small matrix rotates many points.
  static bool is_tall_by_square(const Product& product) {
    return product.rows > HostTuning::Products::tall_ratio * product.depth &&
           product.columns == product.depth && product.depth > 1;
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
