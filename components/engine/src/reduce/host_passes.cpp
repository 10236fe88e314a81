#include <kufunc/backend/workspace.hpp>

#include "host_segments.hpp"
#include "tile_folder.hpp"

namespace kufunc::detail {
namespace {

/// The passes of one reduction or scan over its tiles, each of which may be cut into parts.
class HostPasses {
 public:
  HostPasses(const Reduction& reduction, const HostLoops& loops, const void* fold)
      : reduction_(reduction),
        loops_(loops),
        fold_(fold),
        tiling_(reduction, loops),
        layout_(reduction, loops, tiling_),
        column_bytes_(round_up(tiling_.width * loops.accumulator_size + 1, HostTuning::cache_line)),
        partials_(reduction.exec,
                  tiling_.parts > 1 ? tiling_.tiles * tiling_.parts * column_bytes_ : 0) {}

  void fold_left() const {
    for_each_part("ordered",
                  [](TileFolder& folder, auto...) { folder.fold_left(folder.range_of(0)); });
  }

  void reduce() const {
    if (tiling_.parts == 1) {
      return for_each_part("reduce", [](TileFolder& folder, auto...) {
        folder.finish_with(folder.reduce(folder.range_of(0)));
      });
    }
    reduce_parts();
    share("parts", 1, tiling_.parts,
          [&](TileFolder& folder, std::int64_t tile, std::int64_t /*part*/) {
            Cascade cascade = folder.new_cascade();
            for (std::int64_t part = 0; part < tiling_.parts; ++part) {
              const std::byte* const column = partial(tile, part);
              if (column[column_bytes_ - 1] == std::byte{0}) continue;
              std::memcpy(cascade.next(), column, folder.bytes_of_column());
              cascade.push();
            }
            folder.finish_with(cascade.total());
          });
  }

  /// A part's total must have the bits of its last running value, so only integers may be reduced
  /// in another order than they are scanned.
  void scan() const {
    if (tiling_.parts > 1 && loops_.is_exact) {
      reduce_parts();
    } else if (tiling_.parts > 1) {
      scan_parts_alone();
      if (!tiling_.scans_twice) return apply_carries();
    }
    for_each_part("scan", [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
      ScanCarries carries = carries_before(folder, tile, part);
      folder.scan(folder.range_of(part), carries, true);
    });
  }

 private:
  /// Calls `visit(folder, tile, i)` for each tile and each i below `count`.
  void share(std::string_view step, std::int64_t count, std::int64_t cost,
             const auto& visit) const {
    const auto tasks = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
      TileFolder folder(reduction_, loops_, fold_, tiling_, layout_, scratch);
      for (std::int64_t task = first; task < last; ++task) {
        folder.go_to(task / count);
        visit(folder, task / count, task % count);
      }
    };
    share_on_host(reduction_.exec, reduction_.name,
                  {step, tiling_.tiles * count, cost * tiling_.width, layout_.bytes(),
                   /*labels_scratch=*/true},
                  std::cref(tasks));
  }

  void for_each_part(std::string_view step, const auto& visit) const {
    share(step, tiling_.parts, reduction_.elements_per_row() / tiling_.parts + 1, visit);
  }

  std::byte* partial(std::int64_t tile, std::int64_t part) const {
    return partials_.data() + (tile * tiling_.parts + part) * column_bytes_;
  }

  void keep(const TileFolder& folder, const std::byte* accs, std::byte* column) const {
    if (accs != nullptr) std::memcpy(column, accs, folder.bytes_of_column());
    column[column_bytes_ - 1] = static_cast<std::byte>(accs != nullptr);
  }

  void reduce_parts() const {
    for_each_part("reduce", [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
      keep(folder, folder.reduce(folder.range_of(part)), partial(tile, part));
    });
  }

  void scan_parts_alone() const {
    for_each_part("scan", [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
      ScanCarries carries = part == 0 ? carries_before(folder, tile, 0) : folder.new_carries();
      folder.scan(folder.range_of(part), carries, !tiling_.scans_twice);
      keep(folder, carries.total(), partial(tile, part));
    });
  }

  void apply_carries() const {
    for_each_part("carries", [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
      if (part == 0) return;
      ScanCarries carries = carries_before(folder, tile, part);
      folder.apply_carries(folder.range_of(part), carries);
    });
  }

  ScanCarries carries_before(TileFolder& folder, std::int64_t tile, std::int64_t part) const {
    ScanCarries carries = folder.new_carries();
    // If the totals came from a scan, the first part's includes the initial values.
    const std::byte* const initials =
        part == 0 || loops_.is_exact ? folder.load_initials() : nullptr;
    if (initials != nullptr) carries.push(initials);
    for (std::int64_t earlier = 0; earlier < part; ++earlier)
      carries.push(partial(tile, earlier), ScanCarries::part_level(reduction_.elements.size()));
    return carries;
  }

  const Reduction& reduction_;
  const HostLoops& loops_;
  const void* fold_;
  HostTiling tiling_;
  TileFolder::ScratchLayout layout_;
  /// The last byte of each column of partial results says whether its part had any elements. The
  /// columns are padded, because the fold's loops read accumulators from them in place.
  std::int64_t column_bytes_;
  Workspace partials_;
};

/// Whether one run of each of the rows and the elements makes a block that is worth finding. Lanes
/// also need long runs, since their totals are combined without vectors.
bool has_ample_blocks(const Reduction& reduction, const HostLoops& loops) {
  using Tuning = HostTuning::Reduce;
  const std::int64_t run = reduction.elements.run();
  return reduction.rows.run() * run >= Tuning::min_block_elements &&
         (!loops.has_lanes || run >= Tuning::min_split_row);
}

/// After `along_longest`, a row lies somewhere among the elements of the caller's row. Left out,
/// those indices no longer keep the rows' axes from merging.
Reduction without_row_indices(const Reduction& reduction) {
  Reduction merged = reduction;
  merged.rows = {};
  for (auto axis : reduction.rows.listed_axes()) {
    axis.strides[fold_operand::index] = 0;
    merged.rows.add_axis(axis.extent, axis.strides, fold_operand::values, axis.origin);
  }
  merged.rows.close(reduction.fused);
  return merged;
}

void add_row_indices(const Reduction& reduction, int index_offset) {
  for (std::int64_t row = 0; row < reduction.rows.size(); ++row) {
    const FoldIndexer::Steps offsets = reduction.rows.offsets(row);
    std::byte* const partial = reduction.results.data + offsets[fold_operand::results];
    *reinterpret_cast<std::int64_t*>(partial + index_offset) += offsets[fold_operand::index];
  }
}

}  // namespace

void fold_on_host(const Reduction& reduction, HostLoops (*loops_for)(bool), const void* fold) {
  const HostLoops loops = loops_for(reduction.may_skip_elements());
  if (!loops.is_reorderable) return HostPasses(reduction, loops, fold).fold_left();
  if (reduction.is_scan) return HostPasses(reduction, loops, fold).scan();
  if (suits_segment_lines(reduction, loops)) return reduce_segment_lines(reduction, loops, fold);

  const auto size = static_cast<std::size_t>(loops.partial_size);
  const bool may_regroup = !loops.needs_indices || loops.index_offset > 0;
  const std::int64_t parts =
      may_regroup && !has_ample_blocks(reduction, loops) ? parts_along_longest(reduction, size) : 0;
  if (parts > 0) {
    const Workspace partials(reduction.exec, reduction.rows.size() * parts * loops.partial_size);
    const Reduction first = along_longest(reduction, partials.data(), size);
    fold_on_host(without_row_indices(first), loops_for, fold);
    if (loops.needs_indices) add_row_indices(first, loops.index_offset);
    Reduction second = over_parts(reduction, partials.data(), parts, size);
    second.reads_partials = true;
    return fold_on_host(second, loops_for, fold);
  }
  // Long rows are split into lanes, and a few that share their cache lines then stay together.
  const bool has_long_lanes = loops.has_lanes && reduction.rows_are_closer() &&
                              !are_rows_lanes(1, reduction.elements.run(), true);
  // A tile takes its rows along their first axis, which a short one would leave nearly empty.
  // A block takes its elements likewise.
  constexpr std::int64_t min_run = HostTuning::Reduce::min_block_lanes / 2;
  Reduction turned = reduction;
  if (reduction.rows.run() < min_run && !has_long_lanes) turned.rows.lead_with_longest();
  if (reduction.elements.run() < min_run && !loops.needs_indices)
    turned.elements.lead_with_longest();
  HostPasses(turned, loops, fold).reduce();
}

}  // namespace kufunc::detail
