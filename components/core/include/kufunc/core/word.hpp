#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

template <std::size_t Bytes>
using UnsignedOfSize =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>;

}  // namespace kufunc::detail
