#include <kufunc/algorithms/detail/selection.hpp>
#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/core/word.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/map/device/team.hpp>

#include <Kokkos_BitManipulation.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace kufunc::detail {
namespace {

/// The arrays of an Indexer.
enum : std::uint8_t { source, target };

/// Its offsets count words, and wrap around where strides are negative.
using WordIndexer = Indexer<2, std::uint32_t>;

/// A thread's items are words of the input. The flags say where each goes, so that no list of
/// positions is needed, which would be larger than a slice of one number.
template <class Word>
struct CopyKeptSlices {
  static constexpr int per_thread = DeviceTuning::Algorithms::kept_words_per_thread;
  using Arrangement = StripedArrangement<per_thread>;

  const Word* from;
  Word* to;
  WordIndexer axes;  ///< all but the compressed one, the fastest first
  WordIndexer::Steps along;
  Divider inner;  ///< the words in the axes that are faster than the compressed one
  Divider length;
  std::uint32_t size;
  const std::uint64_t* flags;
  const std::int64_t* offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    constexpr std::uint32_t per_word = PackedFlags::per_word;
    const auto first = static_cast<std::uint32_t>(Arrangement::first_item(thread));
    Kokkos::Array<std::uint32_t, per_thread> in_slice;
    Kokkos::Array<std::uint32_t, per_thread> sources;
    Kokkos::Array<std::uint32_t, per_thread> targets;
    unsigned kept = 0;
    KUFUNC_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const std::uint32_t item = first + static_cast<std::uint32_t>(k * team_threads);
      std::uint32_t rest = Kokkos::min(item, size - 1);
      const std::uint32_t within = inner.split(rest);
      const std::uint32_t position = length.split(rest);
      // The slice's own flag becomes the highest bit, above those of the slices before it.
      const std::uint64_t so_far = flags[position / per_word] << (~position % per_word);
      const auto count = static_cast<std::uint32_t>(offsets[position / per_word] +
                                                    Kokkos::Experimental::popcount_builtin(so_far));
      kept |= (item < size && so_far >> (per_word - 1) != 0 ? 1U : 0U) << k;
      in_slice[k] = rest * inner.divisor() + within;
      sources[k] = position * along[source];
      targets[k] = (count - 1) * along[target];
    }
    if (kept == 0) return;
    axes.locate_several(in_slice, [&](int k, const auto& axis, std::uint32_t steps) {
      sources[k] += steps * axis.strides[source];
      targets[k] += steps * axis.strides[target];
    });
    Kokkos::Array<Word, per_thread> words{};
    KUFUNC_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if ((kept >> k & 1U) != 0) words[k] = from[static_cast<std::int32_t>(sources[k])];
    }
    KUFUNC_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if ((kept >> k & 1U) != 0) to[static_cast<std::int32_t>(targets[k])] = words[k];
    }
  }
};

/// Lists the axes on one side of the compressed one, with an element's bytes as the fastest.
Indexer<2> axes_beside(const ArrayRef& from, const ArrayRef& to, int axis, bool are_inner) {
  Indexer<2> axes;
  if (are_inner) axes.add_axis(from.element_size, {1, 1}, target);
  for (int other = 0; other < from.shape.rank(); ++other) {
    if (other != axis && (std::abs(to.strides[other]) < std::abs(to.strides[axis])) == are_inner)
      axes.add_axis(from.shape[other], {from.strides[other], to.strides[other]}, target);
  }
  axes.close();
  return axes;
}

}  // namespace

bool PackedFlags::try_copy_kept_slices(const ArrayRef& from, const ArrayRef& to, int axis) const {
  const Indexer<2> bytes = axes_beside(from, to, axis, true);
  const Indexer<2> outer = axes_beside(from, to, axis, false);
  const Indexer<2>::Steps along{from.strides[axis], to.strides[axis]};

  // A word is as wide as the contiguous runs, and all addresses, allow.
  const bool has_runs = bytes.stride(source) == 1 && bytes.stride(target) == 1;
  std::int64_t bits = as_signed(packet_bytes) | (has_runs ? bytes.run() : 1) | along[source] |
                      along[target] | std::bit_cast<std::intptr_t>(from.data) |
                      std::bit_cast<std::intptr_t>(to.data);
  for (const auto axes : {bytes.listed_axes().subspan(1), outer.listed_axes()}) {
    for (const auto& other : axes) bits |= other.strides[source] | other.strides[target];
  }
  const std::int64_t width = bits & -bits;
  const std::int64_t size = element_count(from.shape) * from.element_size / width;
  if (size == 0 || std::max({size, from.span() / width, to.span() / width}) >
                       std::numeric_limits<std::int32_t>::max())
    return false;

  const auto in_words = [&](const Indexer<2>::Steps& strides) {
    return WordIndexer::Steps{static_cast<std::uint32_t>(strides[source] / width),
                              static_cast<std::uint32_t>(strides[target] / width)};
  };
  WordIndexer axes;
  if (const auto& run = bytes.listed_axes()[0]; run.extent > width)
    axes.append_axis(run.extent / width,
                     in_words({run.strides[source] * width, run.strides[target] * width}));
  for (const auto listed : {bytes.listed_axes().subspan(1), outer.listed_axes()}) {
    for (const auto& other : listed) {
      if (other.extent > 1) axes.append_axis(other.extent, in_words(other.strides));
    }
  }
  if (axes.rank() == 0) axes.append_axis(1, {});
  with_word_of_size<Packet<std::uint32_t, 4>>(width, [&]<class Word>(std::type_identity<Word>) {
    with_instance(exec_, [&](const auto& instance) {
      using Kernel = CopyKeptSlices<Word>;
      launch_kernel(
          kernel_label(name_, "slices"), Kernel::Arrangement::policy(instance, size),
          Kernel{reinterpret_cast<const Word*>(from.data), reinterpret_cast<Word*>(to.data), axes,
                 in_words(along), Divider(bytes.size() / width), Divider(from.shape[axis]),
                 static_cast<std::uint32_t>(size), words(), offsets()});
    });
  });
  return true;
}

}  // namespace kufunc::detail
