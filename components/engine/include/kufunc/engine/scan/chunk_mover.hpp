#pragma once

#include <kufunc/backend/backend.hpp>
#include <kufunc/engine/layout/block_traversal.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>
#include <kufunc/engine/scan/scan_schedule.hpp>

namespace kufunc::detail {

/// Neighbouring rows along the first axis of a scan's rows, and the first one's offsets.
struct ScanTile {
  std::int64_t first_row;
  int rows;
  std::int64_t values;
  std::int64_t results;
};

/// Moves a chunk of a tile's rows from a scan's values to team scratch, and on to its results.
template <Fold F, class Stored>
class ChunkMover {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Result = F::Result;

 public:
  /// A chunk has up to so many rows and elements of each.
  ChunkMover(const F& own_fold, const Reduction& scan, std::int64_t rows, int elements)
      : fold(own_fold),
        layout(scan),
        pitch(elements | 1),
        reader_(make_reader<Element, Stored>(scan)),
        by_pitch_(pitch),
        loads_(traversal_of(fold_operand::values, rows, elements)),
        stores_(traversal_of(fold_operand::results, rows, elements)) {}

  KOKKOS_FORCEINLINE_FUNCTION ScanTile tile_at(std::int64_t first_row, int rows) const {
    return {first_row, rows, layout.rows.offset(fold_operand::values, first_row),
            layout.rows.offset(fold_operand::results, first_row)};
  }

  /// Starts to load the `count` elements of each row that begin at `element`, as accumulators.
  template <int Level, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fetch(const Team& team, const ScanTile& tile,
                                         std::int64_t element, int count,
                                         Accumulator* chunk) const {
    const BlockTraversal::Counts counts{1, tile.rows, count};
    if constexpr (is_computed<Stored>) {
      const auto corner = reader_.stepped(
          reader_.moved(reader_.origin(), layout.rows, tile.first_row), layout.elements, element);
      const auto load = [&](std::int64_t /*from*/, int to) {
        auto row = static_cast<std::uint32_t>(to);
        const std::uint32_t in_row = by_pitch_.split(row);
        return reader_.load(
            reader_.stepped(reader_.stepped(corner, layout.rows, row), layout.elements, in_row));
      };
      loads_.move(team, counts, load,
                  [&](const auto& loaded, int to) { chunk[to] = fold.map(reader_(loaded), 0); });
    } else {
      const AnyData values{layout.values.data + (tile.values + element * layout.elements.stride(
                                                                             fold_operand::values)),
                           layout.values.dtype};
      if constexpr (Level == 0 && HomogeneousFold<F> && !Compact<F>) {
        if (values.holds<Accumulator>()) {
          return loads_(team, counts, [&](std::int64_t from, int to) {
            async_copy(*reinterpret_cast<const Accumulator*>(values.data + from), chunk[to]);
          });
        }
      }
      if constexpr (!std::same_as<Stored, Accumulator> && Builtin<Stored>) {
        if (values.holds<Stored>()) {
          return loads_.move(
              team, counts,
              [&](std::int64_t from, int /*to*/) {
                return load_element<Stored>(values.data + from);
              },
              [&](Stored loaded, int to) { chunk[to] = fold.map(convert<Element>(loaded), 0); });
        }
      }
      loads_(team, counts, [&](std::int64_t from, int to) {
        chunk[to] = fold.map(read<Element, Stored>(values, from), 0);
      });
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void store(const Team& team, const ScanTile& tile,
                                         std::int64_t element, int count,
                                         const Accumulator* chunk) const {
    const AnyData results{
        layout.results.data +
            (tile.results + element * layout.elements.stride(fold_operand::results)),
        layout.results.dtype};
    const BlockTraversal::Counts counts{1, tile.rows, count};
    // A sum of halves is computed in float, and stored as its elements were.
    using Expected =
        std::conditional_t<std::same_as<Stored, float16> && std::same_as<Result, float>, float16,
                           Result>;
    if ((!Compact<F> || !std::same_as<Stored, Accumulator>) && results.holds<Expected>()) {
      stores_(team, counts, [&](std::int64_t to, int from) {
        const Result result = fold.finish(chunk[from]);
        *reinterpret_cast<Expected*>(results.data + to) = convert<Expected>(result);
      });
    } else {
      stores_(team, counts,
              [&](std::int64_t to, int from) { write(results, to, fold.finish(chunk[from])); });
    }
  }

  F fold;
  ReductionLayout layout;
  int pitch;  ///< of the rows in scratch

 private:
  BlockTraversal traversal_of(std::size_t operand, std::int64_t rows, std::int64_t elements) const {
    return {{{{1, 0, 0},
              {std::min(rows, layout.rows.run()), layout.rows.stride(operand), pitch},
              {std::min(elements, layout.elements.size()), layout.elements.stride(operand), 1}}},
            team_threads};
  }

  ReaderFor<F, Stored> reader_;
  Divider by_pitch_;
  BlockTraversal loads_;
  BlockTraversal stores_;
};

}  // namespace kufunc::detail
