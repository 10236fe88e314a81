// A libFuzzer target: any bytes are refused with a printable IoError, or else give a header that
// survives being written and read again.
#include <kufunc/core/errors.hpp>
#include <kufunc/views/detail/npy_header.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <tuple>

namespace {

using kufunc::detail::NpyHeader;

void require(bool holds, std::string_view promise) {
  if (holds) return;
  std::cerr << "broken promise: " << promise << '\n';
  std::abort();
}

auto fields(const NpyHeader& header) {
  return std::tie(header.kind, header.element_size, header.swapped, header.order, header.shape);
}

std::optional<NpyHeader> parse(std::string_view bytes) try {
  return kufunc::detail::parse_npy_header(bytes);
} catch (const kufunc::IoError& error) {
  const auto printable = [](char c) { return c >= ' ' && c <= '~'; };
  require(std::ranges::all_of(std::string_view(error.what()), printable), "a printable message");
  return std::nullopt;
}

void check(std::string_view bytes) {
  const auto header = parse(bytes);
  if (!header) return;
  const auto prefix = bytes.substr(0, kufunc::detail::npy_prefix_size);
  require(kufunc::detail::npy_header_size(prefix) <= bytes.size(), "a header within the file");
  require(kufunc::element_count(header->shape) <= kufunc::max_elements, "a bounded size");

  const std::string written = kufunc::detail::format_npy_header(*header);
  require(written.size() % 64 == 0, "aligned data");
  const auto again = parse(written);
  require(again && fields(*again) == fields(*header), "the same header when read again");
}

/// Spares the fuzzer from keeping the length field in step with the text.
std::string with_prefix(std::string_view text) {
  std::string bytes("\x93NUMPY\2\0", 8);
  for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(text.size() >> shift);
  return bytes.append(text);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  check(bytes);
  check(with_prefix(bytes));
  return 0;
}
