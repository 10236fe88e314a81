#include <kufunc/core/list_flags.hpp>

#include <array>
#include <bit>
#include <cstring>

namespace kufunc::detail {
namespace {

/// For each pattern of eight flags, the positions of those that are set, a byte for each.
constexpr auto listings = [] {
  std::array<std::array<std::uint8_t, 8>, 256> all{};
  for (unsigned pattern = 0; auto& listing : all) {
    std::size_t listed = 0;
    for (unsigned rest = pattern++; rest != 0; rest &= rest - 1)
      listing[listed++] = static_cast<std::uint8_t>(std::countr_zero(rest));
  }
  return all;
}();

}  // namespace

std::size_t list_flags(const bool* flags, std::int64_t count, std::uint8_t* positions) {
  constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;
  std::size_t listed = 0;
  std::int64_t at = 0;
  for (; std::endian::native == std::endian::little && at + 8 <= count; at += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + at, 8);
    // The first product gathers the flags as the bits of its top byte, and the second adds them up.
    const auto listing =
        std::bit_cast<std::uint64_t>(listings[eight * 0x0102'0408'1020'4080 >> 56]) +
        static_cast<std::uint64_t>(at) * each_byte;
    std::memcpy(positions + listed, &listing, 8);
    listed += eight * each_byte >> 56;
  }
  for (; at < count; ++at) {
    positions[listed] = static_cast<std::uint8_t>(at);
    listed += flags[at] ? 1 : 0;
  }
  return listed;
}

}  // namespace kufunc::detail
