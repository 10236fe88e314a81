#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/views/detail/npy_header.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace kufunc::detail {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t length_position = magic.size() + 2;
/// No real header comes near this limit. It keeps a damaged length from asking for gigabytes.
constexpr std::size_t max_header_size = std::size_t{1} << 20;
constexpr char native_mark = std::endian::native == std::endian::little ? '<' : '>';
constexpr char swapped_mark = native_mark == '<' ? '>' : '<';

/// Where the dictionary starts: version 1 gives its length in two bytes, later ones in four.
std::size_t text_position(std::string_view prefix) {
  return length_position + (prefix[magic.size()] == 1 ? 2 : 4);
}

/// The start of some text from a file, made safe for a terminal.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return concat("\"", shown, "\"");
}

/// Reads the few Python literals that a header holds.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(concat("\"", token, "\""));
  }

  void expect_end() {
    skip_space();
    if (!rest_.empty()) fail("only padding");
  }

  /// Calls `item` for each member of a list, which may end in a comma.
  template <class Item>
  void list(std::string_view open, std::string_view close, Item item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (accept(",")) continue;
      expect(close);
      break;
    }
  }

  std::string_view string() {
    accept("u");  // Python 2
    if (!rest_.starts_with('\'') && !rest_.starts_with('"')) fail("a string");
    const std::size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) fail("a closed string");
    const std::string_view content = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return content;
  }

  bool boolean() {
    if (accept("True")) return true;
    if (!accept("False")) fail("True or False");
    return false;
  }

  std::int64_t extent() {
    skip_space();
    std::int64_t value = 0;
    const auto [end, fault] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (fault != std::errc{} || value < 0) fail("an extent from 0 to 2^63 - 1");
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    accept("L");  // Python 2
    return value;
  }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw IoError(concat("its header is malformed: expected ", wanted, " at ",
                         rest_.empty() ? "the end" : excerpt(rest_)));
  }

  std::string_view rest_;
};

std::string_view describe_unsupported(std::string_view code) {
  if (code.starts_with('O')) return "Python objects";
  if (code.starts_with('S') || code.starts_with('U')) return "strings";
  if (code.starts_with('M') || code.starts_with('m')) return "dates or times";
  if (code.starts_with('V')) return "raw bytes";
  if (code == "f12" || code == "f16" || code == "c24" || code == "c32") return "long doubles";
  return "an unknown type";
}

void read_type(Scanner& scanner, NpyHeader& header) {
  if (scanner.accept("[") || scanner.accept("(")) {
    throw IoError("it holds records; only bool, integer, real and complex types are supported");
  }
  const std::string_view descr = scanner.string();
  std::string_view code = descr.substr(descr.find_first_of("<>=|") == 0 ? 1 : 0);

  // Each type's usual code, and its letter in C's terms. `l` is absent: its width varies.
  constexpr std::array<std::string_view, 14> codes{"b1", "i1", "u1", "i2", "u2", "i4", "u4",
                                                   "i8", "u8", "f2", "f4", "f8", "c8", "c16"};
  constexpr std::string_view letters = "?bBhHiIqQefdFD";
  if (code.size() == 1 && letters.find(code) != std::string_view::npos) {
    code = codes[letters.find(code)];
  }
  if (std::ranges::count(codes, code) == 0) {
    throw IoError(concat("it holds ", describe_unsupported(code), " (", excerpt(descr),
                         "); only bool, integer, real and complex types of up to 64 bits a part "
                         "are supported"));
  }
  header.kind = code.front();
  header.element_size = std::stoi(std::string(code.substr(1)));
  header.swapped = header.element_size > 1 && descr.starts_with(swapped_mark);
}

Shape read_shape(Scanner& scanner) {
  Shape shape;
  scanner.list("(", ")", [&] {
    if (shape.rank() == max_rank) throw IoError(concat("it has more than ", max_rank, " axes"));
    shape.push_back(scanner.extent());
  });
  try {
    check_shape("it is too large", shape);
  } catch (const ShapeError& error) {
    throw IoError(error.what());
  }
  return shape;
}

NpyHeader read_dictionary(Scanner scanner) {
  constexpr std::array<std::string_view, 3> keys{"descr", "fortran_order", "shape"};
  std::array<bool, keys.size()> seen{};
  NpyHeader header;
  scanner.list("{", "}", [&] {
    const std::string_view key = scanner.string();
    const auto index = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    if (index == keys.size()) throw IoError(concat("its header has an unknown key ", excerpt(key)));
    if (seen[index]) throw IoError(concat("its header repeats the key ", excerpt(key)));
    seen[index] = true;
    scanner.expect(":");
    if (key == "descr") read_type(scanner, header);
    if (key == "shape") header.shape = read_shape(scanner);
    if (key == "fortran_order" && scanner.boolean()) header.order = Order::column_major;
  });
  scanner.expect_end();
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!seen[i]) throw IoError(concat("its header lacks the key ", excerpt(keys[i])));
  }
  return header;
}

[[noreturn]] void throw_truncated_header() { throw IoError("it is truncated within its header"); }

}  // namespace

std::size_t npy_header_size(std::string_view prefix) {
  if (prefix.empty()) throw IoError("it is empty");
  if (prefix.starts_with("PK\3\4") || prefix.starts_with("PK\5\6")) {
    throw IoError("it is a zip archive, such as .npz; unzip it to get its .npy files");
  }
  if (!magic.starts_with(prefix.substr(0, magic.size()))) throw IoError("it is not a .npy file");
  if (prefix.size() < npy_prefix_size) throw_truncated_header();

  const auto byte = [&](std::size_t i) -> std::size_t {
    return static_cast<unsigned char>(prefix[i]);
  };
  const std::size_t major = byte(magic.size());
  const std::size_t minor = byte(magic.size() + 1);
  if (major < 1 || major > 3 || minor != 0) {
    throw IoError(concat("it has format version ", major, ".", minor, ", not 1.0, 2.0 or 3.0"));
  }

  std::size_t length = 0;
  for (std::size_t i = text_position(prefix); i-- > length_position;) {
    length = length << 8U | byte(i);
  }
  if (length > max_header_size - text_position(prefix)) {
    throw IoError(concat("its header claims ", length, " bytes, and the limit is 1 MiB"));
  }
  return text_position(prefix) + length;
}

NpyHeader parse_npy_header(std::string_view bytes) {
  const std::size_t size = npy_header_size(bytes);
  if (bytes.size() < size) throw_truncated_header();
  return read_dictionary(Scanner(bytes.substr(0, size).substr(text_position(bytes))));
}

std::string format_npy_header(const NpyHeader& header) {
  const Shape& shape = header.shape;
  const bool fortran = header.order == Order::column_major;
  const char mark = header.swapped ? swapped_mark : native_mark;
  const std::string type{header.element_size == 1 ? '|' : mark, header.kind};
  std::string text = concat("{'descr': '", type, header.element_size,
                            "', 'fortran_order': ", fortran ? "True" : "False", ", 'shape': (",
                            comma_separated(shape), shape.rank() == 1 ? "," : "", "), }");

  // NumPy leaves room for the slowest axis to grow to 21 digits, then pads by 1 to 64 spaces.
  if (shape.rank() > 0) {
    text.append(21 - std::to_string(shape[fortran ? shape.rank() - 1 : 0]).size(), ' ');
  }
  text.append(64 - (length_position + 2 + text.size() + 1) % 64, ' ');
  text += '\n';

  const std::string version_and_length{1, 0, static_cast<char>(text.size() & 0xFFU),
                                       static_cast<char>(text.size() >> 8U)};
  return concat(magic, version_and_length, text);
}

}  // namespace kufunc::detail
