#pragma once

#include <kufunc/backend/executor.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/layout/indexer.hpp>
#include <kufunc/engine/map/fused.hpp>
#include <kufunc/engine/reduce/fold.hpp>

#include <optional>
#include <string_view>

namespace kufunc::detail {

/// The arrays that a reduction walks. `places` has no memory: among the terms it numbers them, and
/// among the lines it numbers `reduceat`'s segments.
namespace track {
enum : std::uint8_t { values, mask, seeds, results, places, count };
}

using Tracks = Indexer<track::count>;

/// Terms `begin` to `end` of a line.
struct TermRange {
  std::int64_t begin;
  std::int64_t end;
};

/// What a fold may have to know of its lines.
struct LineInfo {
  std::int64_t terms = 0;
  // These are for a fold whose results are indices.
  std::int64_t first_index = 0;
  std::int64_t no_index = 0;  ///< the result if no term is selected
};

/// The part of a reduction or scan that kernels get. A *line* is the terms of one result, or of one
/// scan. Offsets count bytes. Everything is within reach, and there is at least one line.
struct ReductionLayout {
  Tracks lines;
  Tracks terms;
  AnyData values;
  AnyData results;
  AnyData seeds;  ///< null unless `initial` is an array
  const std::byte* mask = nullptr;
  bool reads_partials = false;   ///< the values are Partials, along one axis
  bool leaves_partials = false;  ///< so are the results, and a line may have no terms and no seed

  // For `reduceat`.
  AnyData starts;
  std::int64_t start_stride = 0;
  std::int64_t segments = 0;
  std::int64_t first_index = 0;  ///< the one that names a line's first term; also for `argmax`

  KOKKOS_FORCEINLINE_FUNCTION TermRange range_of(std::int64_t line) const {
    if (segments == 0) return {0, terms.size()};
    const std::int64_t segment = lines.offset(track::places, line);
    const auto begin = read<std::int64_t>(starts, segment * start_stride) - first_index;
    const std::int64_t end =
        segment + 1 < segments
            ? read<std::int64_t>(starts, (segment + 1) * start_stride) - first_index
            : terms.size();
    return {begin, Kokkos::max(end, begin + 1)};
  }
};

struct Reduction : ReductionLayout {
  Executor exec;
  std::string_view name;
  std::int64_t value_size = 0;
  AnyData seed;  ///< null, or one value on the host that every line starts from
  Fused fused;   ///< if it has a body, `values` is its leader, and there is no `mask`
  bool scans = false;
  bool is_of_parts = false;  ///< a later pass, over partial sums
  std::optional<std::int64_t> terms_behind_partials;
  std::int64_t no_index = 0;

  bool is_masked() const { return mask != nullptr || fused.is_masked; }
  bool may_skip_terms() const { return is_masked() || reads_partials; }

  LineInfo line_info() const {
    return {terms_behind_partials.value_or(terms.size()), first_index, no_index};
  }

  /// For `reduceat`, on average.
  std::int64_t terms_per_line() const {
    return segments == 0 ? terms.size() : ceil_div(terms.size(), segments);
  }

  /// Whether every line is all the terms along one axis, and they have the expected type.
  template <class Stored>
  bool is_plain() const {
    return mask == nullptr && segments == 0 && !reads_partials && terms.is_one_axis() &&
           values.holds<Stored>();
  }

  /// Whether neighbouring lines lie closer together than neighbouring terms, and are enough of
  /// them.
  bool lines_interleave() const;

  /// The fewest terms for which a partial sum of this size stays within 1% of the input, although
  /// the workspace rounds up to a power of two.
  std::int64_t shortest_part(std::size_t partial_size) const {
    return ceil_div<std::int64_t>(256 * static_cast<std::int64_t>(partial_size), value_size);
  }
};

/// Where each line starts from.
template <Fold F>
class Seeds {
 public:
  Seeds(const F& fold, const Reduction& reduction) {
    if (reduction.seed.data != nullptr)
      shared_.add(fold, fold.lift(read<typename F::Term>(reduction.seed, 0), seed_place));
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<typename F::Sum> of(const F& fold,
                                                          const ReductionLayout& lineup,
                                                          std::int64_t line) const {
    if (lineup.seeds.data == nullptr) return shared_;
    return {fold.lift(read<typename F::Term>(lineup.seeds, lineup.lines.offset(track::seeds, line)),
                      seed_place),
            true};
  }

 private:
  Partial<typename F::Sum> shared_;
};

}  // namespace kufunc::detail
