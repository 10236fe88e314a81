#include <kufunc/algorithms/compress.hpp>
#include <kufunc/algorithms/detail/selection.hpp>
#include <kufunc/algorithms/permute.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/math/ufuncs.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <algorithm>
#include <bit>

namespace kufunc::detail {
namespace {

constexpr std::int64_t per_word = PackedFlags::per_word;

struct PackWord {
  const bool* flags;
  std::int64_t length;
  std::uint64_t* words;
  std::int64_t* counts;  ///< a 0, and then one for each word

  KOKKOS_FUNCTION void operator()(std::int64_t word) const {
    if (word == 0) counts[0] = 0;
    const std::int64_t first = word * per_word;
    if (first >= length) return;
    // The product moves the lowest bit of each of eight bytes into the top byte.
    static_assert(std::endian::native == std::endian::little);
    const auto* const eights = reinterpret_cast<const std::uint64_t*>(flags + first);
    std::uint64_t bits = 0;
    for (int i = 0; i < 8; ++i)
      bits |= (eights[i] & 0x0101'0101'0101'0101) * 0x0102'0408'1020'4080 >> 56 << 8 * i;
    if (length - first < per_word) bits &= (std::uint64_t{1} << (length - first)) - 1;
    words[word] = bits;
    counts[word + 1] = Kokkos::Experimental::popcount_builtin(bits);
  }
};

/// A thread takes `Width` flags of one word.
template <int Width>
struct ListPositions {
  const std::uint64_t* words;
  const std::int64_t* offsets;
  std::int64_t* positions;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t first = item * Width;
    const std::uint64_t word = words[first / per_word];
    const std::uint64_t earlier = word & ((std::uint64_t{1} << first % per_word) - 1);
    std::int64_t* next =
        positions + offsets[first / per_word] + Kokkos::Experimental::popcount_builtin(earlier);
    std::uint64_t own = word >> first % per_word & ~std::uint64_t{0} >> (per_word - Width);
    for (; own != 0; own &= own - 1)
      *next++ = first + Kokkos::Experimental::countr_zero_builtin(own);
  }
};

template <class Space>
auto items(const Space& exec, std::int64_t count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(exec, 0, count);
}

}  // namespace

PackedFlags::PackedFlags(Executor exec, std::string_view name, const bool* flags,
                         std::int64_t length)
    : exec_(exec),
      name_(name),
      word_count_(ceil_div(length, per_word)),
      memory_(exec, (2 * word_count_ + 1) * std::int64_t{sizeof(std::int64_t)}) {
  with_instance(exec, [&]<class Space>(const Space& instance) {
    launch_kernel(kernel_label(name, "pack"),
                  items(instance, std::max<std::int64_t>(word_count_, 1)),
                  PackWord{flags, length, words(), offsets()});
    const StridedView<std::int64_t, 1, typename Space::memory_space> counts(offsets(),
                                                                            {word_count_ + 1}, {1});
    call_as<Method::accumulate>(name, add, sort_arguments(instance, counts, out(counts)));
  });
}

// NOLINTNEXTLINE(readability-non-const-parameter): the kernel writes through it
void PackedFlags::write_positions(std::int64_t* positions) const {
  with_instance(exec_, [&]<class Space>(const Space& instance) {
    constexpr int width = RunsOnHost<Space> ? per_word : DeviceTuning::Algorithms::flags_per_thread;
    launch_kernel(kernel_label(name_, "positions"),
                  items(instance, word_count_ * (per_word / width)),
                  ListPositions<width>{words(), offsets(), positions});
  });
}

int check_selected_axis(std::string_view name, std::size_t position, const Shape& shape,
                        std::int64_t axis, std::int64_t length) {
  const int at = resolve_axis(name, axis, shape.rank());
  if (shape[at] == length) return at;
  throw ShapeError(concat(name, ": argument ", position, " has shape ", shape, ", but along axis ",
                          at, " it needs the ", length, " elements of argument 0"));
}

void check_distinct(std::string_view name, std::span<const ArrayRef> arrays) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (overlap(arrays[i], arrays[j]) != Overlap::none)
        throw ValueError(concat(name, ": two of the arrays that it writes may overlap"));
    }
  }
}

void throw_no_permutation(std::int64_t missing) {
  throw ValueError(
      concat("permute: the order is no permutation, since it lacks the index ", missing));
}

void check_room(std::size_t position, const Shape& output, Shape wanted, int axis,
                bool knows_count) {
  const std::int64_t needed = wanted[axis];
  if (output.rank() == wanted.rank()) wanted[axis] = std::max(output[axis], needed);
  if (output == wanted) return;
  throw ShapeError(concat("compress: output ", position, " has shape ", output,
                          ", but needs room for ", knows_count ? "" : "all ", needed,
                          " elements along axis ", axis, ", as in ", wanted));
}

}  // namespace kufunc::detail
