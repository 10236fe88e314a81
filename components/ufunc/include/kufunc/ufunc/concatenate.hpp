#pragma once

#include <kufunc/ufunc/detail/store.hpp>
#include <kufunc/views/adaptors.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace kufunc {
namespace detail {

/// Whether arrays are joined along one of their axes, or along a new one.
enum class Joint : std::uint8_t { existing_axis, new_axis };

/// Throws ShapeError if the parts do not fit together, and ValueError if there is no such axis.
Shape joined_shape(std::string_view name, std::span<const Shape> parts, std::int64_t axis,
                   Joint joint);

/// Throws unless an output that the caller gave can take the result.
void check_joined_output(std::string_view name, const ArrayRef& array, const Operand& output,
                         const Shape& shape);

template <class Args, class First, class... Parts, class... Out>
consteval bool check_join(TypeList<First, Parts...> /*parts*/, TypeList<Out...> /*outputs*/) {
  using Axis = Args::template TypeOf<Option::axis>;
  constexpr bool are_alike = (std::same_as<ValueOf<First>, ValueOf<Parts>> && ...);
  constexpr auto has_dtype = []<class X>(std::type_identity<X>) {
    return is_any_view<X> || Builtin<ValueOf<X>>;
  };
  // clang-format off
  KUFUNC_REQUIRE((ArrayOperand<First> && ... && ArrayOperand<Parts>), "concatenate and stack take Views or lazy operands.")
  KUFUNC_REQUIRE((std::is_void_v<Axis> || std::same_as<Axis, AxisOption<1>>), "concatenate and stack work along one axis.")
  KUFUNC_REQUIRE(are_alike || (has_dtype(std::type_identity<First>{}) && ... && has_dtype(std::type_identity<Parts>{})), "the arrays that are joined have no common type.")
  KUFUNC_REQUIRE(sizeof...(Out) <= 1, "concatenate and stack have one result.")
  return true;
  // clang-format on
}

template <class Args>
concept Joinable =
    check_argument_order<Args>() && LegalOptions<Method::join, Args> && ValidOperands<Args> &&
    check_join<Args>(typename Args::Inputs{}, OutputsOf<Args>{});

template <class First, class... Parts>
consteval auto joined_type() {
  if constexpr (has_any_view<TypeList<First, Parts...>>) {
    return std::type_identity<void>{};
  } else if constexpr ((std::same_as<ValueOf<First>, ValueOf<Parts>> && ...)) {
    return std::type_identity<ValueOf<First>>{};
  } else {
    return std::type_identity<type_of<result_type<ValueOf<First>, ValueOf<Parts>...>()>>{};
  }
}

/// Whether storing an operand may still throw once its shape has been checked.
template <class X>
inline constexpr bool may_fail_late = is_any_view<X>;
template <class Node, class Values, ResultHints Hints>
inline constexpr bool may_fail_late<Lazy<Node, Values, Hints>> =
    (Node::traits & (checks_data | attaches)) != 0;

template <Joint joint, class Args, std::size_t... I, class... Parts>
auto join_parts(std::string_view name, const Args& args,
                const IndexedTuple<std::index_sequence<I...>, const Parts*...>& parts) {
  std::int64_t along = 0;
  if constexpr (Args::template has<Option::axis>)
    along = args.template option<Option::axis>()->axes[0];
  const std::array shapes{shape_of_operand(*get<I>(parts))...};
  const Shape shape = joined_shape(name, shapes, along, joint);

  using T = decltype(joined_type<Parts...>())::type;
  const auto fill = [&](const auto& whole) {
    if constexpr (joint == Joint::new_axis) {
      (store(name, args, *get<I>(parts), typed_destination<T>(kufunc::select(whole, along, I))),
       ...);
    } else {
      std::int64_t first = 0;
      ((store(name, args, *get<I>(parts),
              typed_destination<T>(kufunc::slice(whole, along, first, first + shapes[I][along]))),
        first += shapes[I][along]),
       ...);
    }
  };
  const auto make = [&] {
    constexpr int rank = rank_plus < joint_hints<Parts...>.rank_or_any(),
                  joint == Joint::new_axis > ;
    DType dtype = dtype_of<std::conditional_t<std::is_void_v<T>, bool, T>>;
    if constexpr (std::is_void_v<T>) dtype = result_type(*get<I>(parts)...);
    auto result = allocate_array<T, rank, ResultTraits<typename Args::Space, TypeList<Parts...>>>(
        *args.exec, name, shape, dtype, order_of(*get<0>(parts)));
    fill(result);
    return result;
  };

  if constexpr (Args::template has<Option::out>) {
    const auto& given = get<0>(args.template option<Option::out>()->arrays);
    const ArrayRef array = describe_array(given);
    check_joined_output(name, array, describe_operand(given, {Role::output}), shape);
    // The parts are stored one by one, so each must be sure to find its input, and to succeed.
    if constexpr ((RankedView<std::remove_cvref_t<decltype(given)>> && ... &&
                   !may_fail_late<Parts>)) {
      if (!(may_read(*get<I>(parts), array) || ...)) return fill(given);
    }
    store(name, args, make(), given);
  } else {
    return make();
  }
}

template <Joint joint, class... Args>
auto join(std::string_view name, const Args&... args) {
  return with_arguments(
      [&]<class Sorted>(const Sorted& sorted) {
        if constexpr (Joinable<Sorted>) return join_parts<joint>(name, sorted, sorted.inputs);
      },
      args...);
}

}  // namespace detail

/// `concatenate([exec,] a, b, ..., options...)` joins arrays along axis 0, or along `axis(i)`, in
/// their common type. Their other extents must be equal.
template <class... Args>
auto concatenate(const Args&... args) {
  return detail::join<detail::Joint::existing_axis>("concatenate", args...);
}

/// The same for arrays of one shape, along a new axis.
template <class... Args>
auto stack(const Args&... args) {
  return detail::join<detail::Joint::new_axis>("stack", args...);
}

}  // namespace kufunc
