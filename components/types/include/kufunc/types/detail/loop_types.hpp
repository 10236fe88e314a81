#pragma once

#include <kufunc/core/type_list.hpp>
#include <kufunc/types/detail/choose_loop.hpp>

#include <array>
#include <concepts>
#include <tuple>
#include <type_traits>

// Turns loops written as C++ function types into the table that resolution reads.
namespace kufunc::detail {

template <class T>
concept OutputParameter =
    std::is_lvalue_reference_v<T> && !std::is_const_v<std::remove_reference_t<T>>;

/// Its copy constructor may be written by hand, but has to do no more than a copy of its bytes
/// would, which no trait can tell.
template <class T>
concept CopyableElement = std::is_trivially_destructible_v<T> && !std::is_array_v<T> &&
                          (std::is_trivially_copyable_v<T> ||
                           (std::is_copy_constructible_v<T> && std::is_copy_assignable_v<T> &&
                            !std::is_polymorphic_v<T>));

template <class Loop>
struct LoopTypes {
  static_assert(std::is_function_v<Loop>,
                "kufunc: a loop is a function type, such as float(float, float).");

  // These keep that sentence the only error.
  using Inputs = TypeList<>;
  using Outputs = TypeList<>;
};

template <class Result, class... Parameters>
struct LoopTypes<Result(Parameters...)> {
  using Inputs = Joined<ListIf<!OutputParameter<Parameters>, std::remove_cvref_t<Parameters>>...>;
  using References =
      Joined<ListIf<OutputParameter<Parameters>, std::remove_cvref_t<Parameters>>...>;
  static constexpr bool returns = !std::is_void_v<Result>;
  using Outputs = std::conditional_t<returns, TypeList<std::remove_cv_t<Result>>, References>;

  static constexpr bool outputs_trail = [] {
    std::size_t position = 0;
    return ((OutputParameter<Parameters> == (position++ >= Inputs::size)) && ...);
  }();

  static_assert(
      returns == (References::size == 0) && outputs_trail,
      "kufunc: a loop gives its results either by return or through trailing references.");
  static_assert(
      (CopyableElement<std::remove_cvref_t<Parameters>> && ...) &&
          (!returns || CopyableElement<Result>),
      "kufunc: the types of a loop must be copyable, with no destructor and no virtual function.");
};

/// T's dtype; for a user type, a number that only it has among `Known`, or that none of them has.
template <class T, class... Known>
consteval DType dtype_among(TypeList<Known...> /*known*/) {
  if (Builtin<T>) return dtype_of<T>;
  constexpr int first = static_cast<int>(DType::user) + 1;
  static_assert((first + ... + int{!Builtin<Known>}) <= 256,
                "kufunc: the loops of a ufunc may name user types at most 241 times.");
  int code = first;
  const bool found = ((std::same_as<T, Known> || (code += int{!Builtin<Known>}, false)) || ...);
  return found ? static_cast<DType>(code) : DType::user;
}

/// The loops of one ufunc.
template <class... Loops>
struct LoopSet {
  template <std::size_t I>
  using Loop = LoopTypes<typename TypeList<Loops...>::template At<I>>;

  using Listed = TypeList<Loops...>;
  using All = TypeList<LoopTypes<Loops>...>;

  static constexpr std::size_t size = sizeof...(Loops);
  static constexpr std::size_t input_count = Loop<0>::Inputs::size;
  static constexpr std::size_t output_count = Loop<0>::Outputs::size;
  static_assert(((LoopTypes<Loops>::Inputs::size == input_count &&
                  LoopTypes<Loops>::Outputs::size == output_count) &&
                 ...),
                "kufunc: all loops of a ufunc need the same numbers of inputs and outputs.");
  static_assert(input_count + output_count < max_operands,
                "kufunc: a ufunc has at most 63 inputs and outputs.");

  using Types =
      Joined<Joined<typename LoopTypes<Loops>::Inputs, typename LoopTypes<Loops>::Outputs>...>;

  template <class T>
  static constexpr DType dtype = [] {
    if constexpr (Builtin<T>) {
      return dtype_of<T>;
    } else {
      return dtype_among<T>(Types{});
    }
  }();

  static constexpr auto dtypes = []<class... Ts>(TypeList<Ts...>) {
    return std::array<DType, sizeof...(Ts)>{dtype<Ts>...};
  }(Types{});

  static constexpr LoopTable table() { return {input_count, output_count, dtypes}; }
};

template <class Loop, class... Others>
concept SharesInputs =
    (std::same_as<typename LoopTypes<Loop>::Inputs, typename LoopTypes<Others>::Inputs> || ...);

template <class... Added, class... Listed>
Joined<ListIf<!SharesInputs<Listed, Added...>, Listed>..., TypeList<Added...>> extend(
    TypeList<Listed...>);

/// A list of loops with more at its end, which replace those that have the same inputs.
template <class Listed, class... Added>
using Extended = decltype(extend<Added...>(Listed{}));

}  // namespace kufunc::detail
