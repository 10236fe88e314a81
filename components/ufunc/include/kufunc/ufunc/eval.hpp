#pragma once

#include <kufunc/ufunc/detail/store.hpp>
#include <kufunc/views/reshape.hpp>

#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

// From any operand to a new, contiguous array. It is a View, or an AnyView if the operand's type or
// rank is known only at run time. A lazy operand with several results gives a tuple.
namespace kufunc {
namespace detail {

template <class X>
consteval bool check_evaluated() {
  KUFUNC_REQUIRE(InputOperand<X>, "this takes a View, a lazy operand or a scalar.")
  return true;
}

template <class Args>
concept Evaluable = check_argument_order<Args>() && LegalOptions<Method::eval, Args> &&
                    check_evaluated<typename Args::Inputs::template At<0>>();

/// With a void `Memory`, the result is where that of a ufunc would be.
template <class Memory, class Args>
auto evaluate(std::string_view name, const Args& args) {
  if constexpr (Evaluable<Args>) {
    using X = Args::Inputs::template At<0>;
    using Traits = ResultTraits<typename Args::Space, TypeList<X>>;
    using Target = std::conditional_t<std::is_void_v<Memory>, typename Traits::Memory, Memory>;
    const X& x = args.template input<0>();
    const auto allocate = [&]<class T>(std::type_identity<T>, DType dtype) {
      return allocate_array<T, hints_of<X>.rank_or_any(), Traits, Target>(
          *args.exec, name, shape_of_operand(x), dtype, order_of(x));
    };
    if constexpr (value_count<X> > 1) {
      auto results = [&]<class... T>(TypeList<T...>) {
        return std::tuple{allocate(std::type_identity<T>{}, dtype_of<T>)...};
      }(typename ValueListOf<X>::type{});
      [&]<class... T, std::size_t... I>(TypeList<T...>, std::index_sequence<I...>) {
        store_all(name, args, x, typed_destination<T>(std::get<I>(results))...);
      }(typename ValueListOf<X>::type{}, std::make_index_sequence<value_count<X>>{});
      return results;
    } else {
      using T = StoredElement<X>::type;
      auto result = allocate(std::type_identity<T>{}, input_type(x).dtype);
      store(name, args, x, typed_destination<T>(result));
      return result;
    }
  }
}

template <class Space, class X, int Rank, AxisOrder order>
auto reshape_or_copy(const Space& exec, const X& x, const NewShape<Rank, order>& wanted) {
  if constexpr (is_lazy<X>) {
    return reshape_in_place(x, wanted);
  } else {
    const Shape shape = shape_of(x);
    if (reshaped_strides(shape, strides_of(x), complete_shape(shape, wanted.extents),
                         wanted.reading))
      return reshape_in_place(x, wanted);
    const auto sorted = sort_arguments(exec, x);
    using Memory = X::memory_space;
    using Result = decltype(reshape_in_place(x, wanted));
    if constexpr (RankedView<X>) {
      const auto storage = allocate_view<ElementOf<X>, 1, Kokkos::LayoutRight, Memory>(
          exec, "reshape", {element_count(shape)});
      const auto copy = make_strided_view<rank_of<X>>(storage, storage.data(), shape,
                                                      dense_strides(shape, wanted.reading));
      store("reshape", sorted, x, copy);
      return Result(reshape_in_place(copy, wanted));
    } else {
      const auto copy =
          allocate_any_view<Memory>(exec, "reshape", element_dtype(x), shape, wanted.reading);
      store("reshape", sorted, x, copy);
      if constexpr (is_any_view<Result>) {
        return reshape_in_place(copy, wanted);
      } else {
        return Result(reshape_in_place(copy, wanted).template as<ElementOf<X>, Rank>());
      }
    }
  }
}

}  // namespace detail

/// `eval([exec,] x)` stores an operand where a ufunc would put its result.
template <class... Args>
auto eval(const Args&... args) {
  return detail::with_arguments(
      [](const auto& sorted) { return detail::evaluate<void>("eval", sorted); }, args...);
}

/// `to_device([exec,] x)` stores an operand in the memory of `exec`.
template <class... Args>
auto to_device(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        return detail::evaluate<typename Sorted::Space::memory_space>("to_device", sorted);
      },
      args...);
}

/// `to_host([exec,] x)` stores an operand in host memory, and waits until it is there. A device's
/// call waits because it stages that memory, and a host's because its kernels do.
template <class... Args>
auto to_host(const Args&... args) {
  return detail::with_arguments(
      [](const auto& sorted) { return detail::evaluate<Kokkos::HostSpace>("to_host", sorted); },
      args...);
}

/// As `reshape(x, ...)`, but a view that cannot take the shape is copied first.
template <detail::SupportedSpace Space, detail::Adaptable X, class... Args>
auto reshape(const Space& exec, X&& x, const Args&... args) {
  return detail::reshape_or_copy(exec, detail::as_lasting_operand(static_cast<X&&>(x)),
                                 detail::new_shape(args...));
}

template <detail::SupportedSpace Space, detail::Adaptable X, std::size_t Rank,
          std::same_as<Order>... Reading>
auto reshape(const Space& exec, X&& x, const detail::Int64Argument (&extents)[Rank],
             Reading... order) {
  return detail::reshape_or_copy(exec, detail::as_lasting_operand(static_cast<X&&>(x)),
                                 detail::new_shape(extents, order...));
}

template <detail::SupportedSpace Space, detail::Adaptable X>
auto ravel(const Space& exec, X&& x, Order order = Order::row_major) {
  return kufunc::reshape(exec, static_cast<X&&>(x), -1, order);
}

}  // namespace kufunc
