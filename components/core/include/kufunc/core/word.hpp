#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace kufunc::detail {

template <std::size_t Bytes>
using UnsignedOfSize =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                       std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>;

/// Calls `use(std::type_identity<Word>)` with the unsigned type of this size, or else with
/// `Widest`.
template <class Widest, class Use>
void with_word_of_size(std::int64_t bytes, const Use& use) {
  switch (bytes) {
    case 1: return use(std::type_identity<std::uint8_t>{});
    case 2: return use(std::type_identity<std::uint16_t>{});
    case 4: return use(std::type_identity<std::uint32_t>{});
    case 8: return use(std::type_identity<std::uint64_t>{});
    default: return use(std::type_identity<Widest>{});
  }
}

}  // namespace kufunc::detail
