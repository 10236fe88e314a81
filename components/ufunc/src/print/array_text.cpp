#include <kufunc/ufunc/print.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "real_format.hpp"

namespace kufunc::detail {
namespace {

// NumPy's default `threshold`, `edgeitems` and `linewidth`.
constexpr std::int64_t max_printed_whole = 1000;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t line_width = 75;

using Words = std::vector<std::string>;

template <class T>
std::string scalar_text(T value) {
  if constexpr (std::same_as<T, bool>) {
    return value ? "True" : "False";
  } else if constexpr (Integer<T>) {
    return std::to_string(value);
  } else if constexpr (Complex<T>) {
    constexpr DType part = dtype_of<typename T::value_type>;
    const std::string real = real_text(value.real(), part, "");
    const std::string imag = real_text(value.imag(), part, "") + 'j';
    return real == "0" ? imag : concat("(", real, imag.starts_with('-') ? "" : "+", imag, ")");
  } else {
    return real_text(convert<double>(value), dtype_of<T>, ".0");
  }
}

/// Formats `part(value)` for each of the values.
template <class T, class Part>
Words real_words(std::span<const T> values, const Part& part, bool shows_plus) {
  std::vector<double> reals;
  reals.reserve(values.size());
  for (const T& value : values) reals.push_back(convert<double>(part(value)));
  const RealFormat format(reals, dtype_of<decltype(part(T{}))>, shows_plus);
  Words words(values.size());
  std::ranges::transform(reals, words.begin(), format);
  return words;
}

/// A word for each of an array's values, all of one width.
template <class T>
Words aligned_words(std::span<const T> values) {
  if constexpr (std::integral<T>) {
    Words words(values.size());
    std::ranges::transform(values, words.begin(), scalar_text<T>);
    std::size_t width = std::same_as<T, bool> ? scalar_text(false).size() : 0;
    for (const std::string& word : words) width = std::max(width, word.size());
    for (std::string& word : words) word.insert(0, width - word.size(), ' ');
    return words;
  } else if constexpr (Complex<T>) {
    Words words = real_words(values, [](const T& z) { return z.real(); }, false);
    Words imaginary = real_words(values, [](const T& z) { return z.imag(); }, true);
    for (std::size_t i = 0; i < words.size(); ++i)
      words[i] += imaginary[i].insert(imaginary[i].find_last_not_of(' ') + 1, 1, 'j');
    return words;
  } else {
    return real_words(values, [](T x) { return x; }, false);
  }
}

/// Puts the words of an array, which are in row-major order, between nested brackets.
class Brackets {
 public:
  Brackets(const Words& words, const Shape& printed, const Shape& whole)
      : next_(words.begin()), printed_(printed), whole_(whole) {
    write_axis(0);
  }

  const std::string& text() const { return text_; }

 private:
  void write_axis(int axis) {
    const bool is_last = axis + 1 == whole_.rank();
    const bool is_abridged = printed_[axis] < whole_[axis];
    text_ += '[';
    for (std::int64_t i = 0; i < printed_[axis] + int{is_abridged}; ++i) {
      const bool is_gap = is_abridged && i == edge_items;
      if (is_last) {
        write_word(is_gap ? "..." : *next_++, i == 0);
        continue;
      }
      if (i > 0) start_line(axis, whole_.rank() - axis - 1);
      if (is_gap) {
        text_ += "...";
      } else {
        write_axis(axis + 1);
      }
    }
    text_ += ']';
  }

  /// A line leaves room for a closing bracket of every axis.
  void write_word(const std::string& word, bool is_first) {
    if (!is_first) {
      text_ += ' ';
      const std::size_t column = text_.size() - (text_.rfind('\n') + 1);
      if (column + word.size() + static_cast<std::size_t>(whole_.rank()) > line_width) {
        text_.erase(text_.find_last_not_of(' ') + 1);
        start_line(whole_.rank() - 1, 1);
      }
    }
    text_ += word;
  }

  void start_line(int axis, int breaks) {
    text_.append(static_cast<std::size_t>(breaks), '\n');
    text_.append(static_cast<std::size_t>(axis) + 1, ' ');
  }

  Words::const_iterator next_;
  Shape printed_;
  Shape whole_;
  std::string text_;
};

}  // namespace

Shape printed_shape(const Shape& shape) {
  if (element_count(shape) <= max_printed_whole) return shape;
  Shape printed;
  for (const std::int64_t extent : shape) printed.push_back(std::min(extent, 2 * edge_items));
  return printed;
}

std::string array_text(const AnyView<Kokkos::HostSpace>& printed, const Shape& shape) {
  if (printed.size() == 0) return "[]";
  return visit_dtype(printed.dtype(), [&]<class T>(std::type_identity<T>) {
    const std::span values(static_cast<const T*>(printed.data()),
                           static_cast<std::size_t>(printed.size()));
    if (shape.rank() == 0) return scalar_text(values.front());
    return std::string(Brackets(aligned_words(values), printed.shape(), shape).text());
  });
}

}  // namespace kufunc::detail
