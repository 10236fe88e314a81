#include <kufunc/backend/half_conversion.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/map/convert_halves.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/map/run_map.hpp>
#include <kufunc/scalars/convert.hpp>

#include <array>
#include <concepts>
#include <utility>

#include "conversion_loop.hpp"

namespace kufunc::detail {

void convert_halves(const float16* from, float* to, std::int64_t count) {
  if (!try_widen_halves(reinterpret_cast<const std::uint16_t*>(from), to, count))
    std::copy_n(from, count, to);
}

void convert_halves(const float* from, float16* to, std::int64_t count) {
  if (!try_round_to_halves(from, reinterpret_cast<std::uint16_t*>(to), count))
    std::transform(from, from + count, to, [](float value) { return float16(value); });
}

namespace {

template <class From, class To>
struct Convert {
  using Inputs = Tuple<From>;
  using Outputs = Tuple<To>;
  static constexpr bool has_own_loop =
      requires(const From* from, To* to) { convert_halves(from, to, 0); };

  KOKKOS_FUNCTION Outputs operator()(const Inputs& inputs) const {
    return {{convert<To>(get<0>(inputs))}};
  }

  void run(const Tuple<const From*>& sources, const Tuple<To*>& targets, std::int64_t count) const {
    convert_halves(get<0>(sources), get<0>(targets), count);
  }
};

/// Of the conversions that give equal bits, this picks the one that is compiled. A bool reads as a
/// uint8. Between integers the target's sign never matters, and the source's only if it is
/// extended.
template <class From, class To>
consteval auto shared_conversion() {
  if constexpr (std::same_as<From, bool>) {
    return shared_conversion<std::uint8_t, To>();
  } else if constexpr (Integer<From> && std::integral<To>) {
    using Source =
        std::conditional_t<(sizeof(To) > sizeof(From)), From, UnsignedOfSize<sizeof(From)>>;
    return Convert<Source, std::conditional_t<Integer<To>, UnsignedOfSize<sizeof(To)>, bool>>{};
  } else {
    return Convert<From, To>{};
  }
}

constexpr std::size_t conversion_index(DType from, DType to) {
  return static_cast<std::size_t>(from) * builtin_count + static_cast<std::size_t>(to);
}

template <std::size_t Index>
using ConversionAt =
    decltype(shared_conversion<type_of<static_cast<DType>(Index / builtin_count)>,
                               type_of<static_cast<DType>(Index % builtin_count)>>());

using ConversionIndices = std::make_index_sequence<builtin_count * builtin_count>;

/// `convert_elements` hands these pairs to `copy_elements`.
constexpr bool keeps_bits(DType from, DType to) {
  return from == to || (is_integer(from) && is_integer(to) && size_of(from) == size_of(to));
}

template <class B>
constexpr B stateless_body{};

template <std::size_t... Index>
RunLoop host_conversion(std::size_t index, std::index_sequence<Index...> /*all*/) {
  static const std::array loops{make_run_loop(stateless_body<ConversionAt<Index>>)...};
  return loops[index];
}

template <class Space, std::size_t Index>
DeviceLoop device_conversion_at() {
  if constexpr (keeps_bits(static_cast<DType>(Index / builtin_count),
                           static_cast<DType>(Index % builtin_count))) {
    return {};
  } else {
    return make_device_loop<Space, Kernels::strided_only>(stateless_body<ConversionAt<Index>>);
  }
}

template <class Space, std::size_t... Index>
const DeviceLoop& device_conversion(std::size_t index, std::index_sequence<Index...> /*all*/) {
  static const std::array loops{device_conversion_at<Space, Index>()...};
  return loops[index];
}

}  // namespace

RunLoop conversion_loop(DType from, DType to) {
  if (!is_builtin(from) || !is_builtin(to)) throw TypeError("a user type cannot be converted");
  return host_conversion(conversion_index(from, to), ConversionIndices{});
}

void convert_elements(Executor exec, std::string_view name, const ArrayRef& from, DType from_dtype,
                      const ArrayRef& to, DType to_dtype) {
  if (keeps_bits(from_dtype, to_dtype)) return copy_elements(exec, name, from, to);
  const RunLoop on_host = conversion_loop(from_dtype, to_dtype);
  if (element_count(to.shape) == 0) return;
  const std::array arrays{from, to};
  std::array<PlanOperand, 2> operands;
  const Plan plan = make_plan(arrays, 1, operands);
  with_kernel_space(exec, [&]<class Space>(std::type_identity<Space>) {
    if constexpr (RunsOnHost<Space>) {
      launch_on_host(exec, name, plan, on_host);
    } else {
      const std::size_t index = conversion_index(from_dtype, to_dtype);
      launch_on_device(exec, name, plan, device_conversion<Space>(index, ConversionIndices{}),
                       false);
    }
  });
}

}  // namespace kufunc::detail
