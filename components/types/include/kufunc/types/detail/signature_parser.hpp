#pragma once

#include <kufunc/core/require.hpp>
#include <kufunc/types/detail/cores.hpp>

#include <cstdint>
#include <limits>
#include <string_view>

// NumPy's grammar of signatures, plus offsets. The compiler runs this parser for `guvectorize`, and
// the program for a `Signature`.
//
//   signature := [cores] "->" cores         core := "(" [axis {"," axis}] ")"
//   cores     := core {"," core}            axis := (name | number) ["?"] | name ("+" | "-") number
namespace kufunc::detail {

// Macros, because a static_assert takes only a literal.
// clang-format off
#define KUFUNC_SIGNATURE_FAULTS(FAULT)                                                             \
  FAULT(no_core, "a signature needs a core in parentheses for each operand, as in (n),(n)->().")    \
  FAULT(no_arrow, "a signature needs commas between its cores, and -> before its outputs.")         \
  FAULT(bad_axis, "a core dimension is a name, a positive number, name? or name+number.")           \
  FAULT(unclosed, "a core is a list of dimensions with commas between them, in parentheses.")       \
  FAULT(trailing, "only a comma and another core may follow a signature's last core.")              \
  FAULT(mixed_optional, "an optional dimension must have its ? everywhere, and no offset.")         \
  FAULT(large_number, "a number in a signature must be below 2^31.")                                \
  FAULT(too_long, "a signature has at most 32 cores, scratch included, 32 names, and 8 axes in a core.")
// clang-format on

#define KUFUNC_ENUMERATOR(name, sentence) name,
enum class SignatureFault : std::uint8_t { none, KUFUNC_SIGNATURE_FAULTS(KUFUNC_ENUMERATOR) };
#undef KUFUNC_ENUMERATOR

template <SignatureFault fault>
consteval bool check_signature() {
#define KUFUNC_REFUSE(name, sentence) KUFUNC_REQUIRE(fault != SignatureFault::name, sentence)
  KUFUNC_SIGNATURE_FAULTS(KUFUNC_REFUSE) return true;
#undef KUFUNC_REFUSE
}

/// Keeps the first fault, and after one reads nothing more. The texts must outlive the result.
class SignatureParser {
 public:
  constexpr explicit SignatureParser(std::string_view signature) : text_(signature) {
    cores_.text = signature;
    if (!next_is("->")) read_cores();
    cores_.input_count = cores_.count;
    expect("->", SignatureFault::no_arrow);
    read_to_end();
    cores_.output_count = cores_.count - cores_.input_count;
  }

  /// Adds a list of cores. An optional dimension needs no mark here.
  constexpr void add_scratch(std::string_view text) {
    text_ = text;
    position_ = 0;
    in_scratch_ = true;
    read_to_end();
  }

  constexpr const Cores& cores() const { return cores_; }
  constexpr SignatureFault fault() const { return fault_; }
  /// Where the fault is.
  constexpr std::size_t position() const { return position_; }

 private:
  static constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
  static constexpr bool is_word(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  }

  constexpr bool is_sound() const { return fault_ == SignatureFault::none; }
  constexpr void require(bool condition, SignatureFault fault) {
    if (!condition && is_sound()) fault_ = fault;
  }

  constexpr char peek() const {
    return is_sound() && position_ < text_.size() ? text_[position_] : '\0';
  }
  constexpr void skip_blanks() {
    while (peek() == ' ' || peek() == '\t') ++position_;
  }
  constexpr bool next_is(std::string_view token) {
    skip_blanks();
    return is_sound() && text_.substr(position_).starts_with(token);
  }
  constexpr bool accept(std::string_view token) {
    if (!next_is(token)) return false;
    position_ += token.size();
    return true;
  }
  constexpr void expect(std::string_view token, SignatureFault fault) {
    require(accept(token), fault);
  }

  constexpr std::string_view read_word() {
    skip_blanks();
    const std::size_t start = position_;
    while (is_word(peek())) ++position_;
    require(position_ > start, SignatureFault::bad_axis);
    return text_.substr(start, position_ - start);
  }

  constexpr std::int32_t value_of(std::string_view digits) {
    std::int64_t value = 0;
    for (const char digit : digits) {
      require(is_digit(digit), SignatureFault::bad_axis);
      value = 10 * value + (digit - '0');
      require(value <= std::numeric_limits<std::int32_t>::max(), SignatureFault::large_number);
      if (!is_sound()) return 0;
    }
    return static_cast<std::int32_t>(value);
  }

  constexpr std::size_t index_of(const Dimension& used) {
    std::size_t index = 0;
    for (; index < cores_.dimension_count; ++index) {
      const Dimension& known = cores_.dimensions[index];
      if (used.static_extent == 0 ? known.name != used.name
                                  : known.static_extent != used.static_extent)
        continue;
      require(known.optional == used.optional || (in_scratch_ && known.optional),
              SignatureFault::mixed_optional);
      return index;
    }
    require(index < max_dimensions, SignatureFault::too_long);
    if (is_sound()) cores_.dimensions[cores_.dimension_count++] = used;
    return index;
  }

  constexpr CoreAxis read_axis() {
    Dimension used{read_word()};
    if (!is_sound()) return {};
    if (is_digit(used.name.front())) {
      used.static_extent = value_of(used.name);
      require(used.static_extent > 0, SignatureFault::bad_axis);
    }
    used.optional = peek() == '?' && accept("?");

    std::int32_t offset = 0;
    if (const bool adds = accept("+"); adds || (!next_is("->") && accept("-"))) {
      offset = (adds ? 1 : -1) * value_of(read_word());
      require(used.static_extent == 0, SignatureFault::bad_axis);
      require(!used.optional && peek() != '?', SignatureFault::mixed_optional);
    }
    return {static_cast<std::uint8_t>(index_of(used)), offset};
  }

  constexpr void read_core() {
    expect("(", SignatureFault::no_core);
    CoreAxes core;
    for (bool more = !next_is(")"); more; more = accept(",")) {
      require(core.rank < max_rank, SignatureFault::too_long);
      if (is_sound()) core.axes[core.rank++] = read_axis();
    }
    expect(")", SignatureFault::unclosed);
    require(cores_.count < max_cores, SignatureFault::too_long);
    if (is_sound()) cores_.of[cores_.count++] = core;
  }

  constexpr void read_cores() {
    do {
      read_core();
    } while (accept(","));
  }

  constexpr void read_to_end() {
    read_cores();
    require(position_ == text_.size(), SignatureFault::trailing);
  }

  std::string_view text_;
  std::size_t position_ = 0;
  bool in_scratch_ = false;
  SignatureFault fault_ = SignatureFault::none;
  Cores cores_;
};

}  // namespace kufunc::detail
