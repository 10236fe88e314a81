#include <kufunc/engine/detail/workspace.hpp>

#include "tile_folder.hpp"

namespace kufunc::detail {

void fold_on_host(const Reduction& reduction, const HostLoops& loops, const void* fold) {
  const HostTiling tiling(reduction, loops);
  const std::int64_t parts = tiling.parts;
  // Each row of partial sums is followed by a byte that says whether its part had any terms.
  const std::int64_t row_bytes = tiling.width * loops.sum_size + 1;
  const Workspace partials(reduction.exec, parts > 1 ? tiling.tiles * parts * row_bytes : 0);
  const auto partial = [&](std::int64_t tile, std::int64_t part) {
    return partials.data() + (tile * parts + part) * row_bytes;
  };

  const TileFolder::Scratch layout(reduction, loops, tiling);
  const auto for_each_part = [&](std::string_view step, std::int64_t count, std::int64_t cost,
                                 const auto& visit) {
    const auto share = [&](std::int64_t first, std::int64_t last, std::byte* scratch) {
      TileFolder folder(reduction, loops, fold, tiling, layout, scratch);
      for (std::int64_t task = first; task < last; ++task) {
        folder.go_to(task / count);
        visit(folder, task / count, task % count);
      }
    };
    share_on_host(reduction.exec, reduction.name,
                  {step, tiling.tiles * count, cost * tiling.width, layout.bytes()},
                  std::cref(share));
  };
  const auto push_partial = [&](const TileFolder& folder, Cascade& cascade, const std::byte* row) {
    if (row[row_bytes - 1] == std::byte{0}) return;
    std::memcpy(cascade.next(), row, folder.bytes_of_row());
    cascade.push();
  };
  const std::int64_t terms = reduction.terms_per_line() / parts + 1;

  if (!loops.is_reorderable) {
    return for_each_part("ordered", 1, terms,
                         [](TileFolder& folder, auto...) { folder.fold_left(folder.range_of(0)); });
  }
  const auto keep_partial = [&](const TileFolder& folder, std::byte* row, const std::byte* sums) {
    if (sums != nullptr) std::memcpy(row, sums, folder.bytes_of_row());
    row[row_bytes - 1] = static_cast<std::byte>(sums != nullptr);
  };
  // A part's total must have the bits of its last running sum, so only integers may be reduced in
  // another order than they are scanned.
  const bool scans_first = reduction.scans && !loops.is_exact;
  if (parts > 1 && !scans_first) {
    for_each_part("reduce", parts, terms,
                  [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
                    keep_partial(folder, partial(tile, part), folder.add(folder.range_of(part)));
                  });
  }
  if (reduction.scans) {
    const auto carries_before = [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
      ScanCarries carries = folder.new_carries();
      // A total that was scanned holds the seeds already.
      const std::byte* const seeds = part == 0 || !scans_first ? folder.load_seeds() : nullptr;
      if (seeds != nullptr) carries.push(seeds);
      for (std::int64_t earlier = 0; earlier < part; ++earlier)
        carries.push(partial(tile, earlier), ScanCarries::part_level(reduction.terms.size()));
      return carries;
    };
    const bool only_carries_remain = parts > 1 && scans_first && !tiling.rehearses;
    if (parts > 1 && scans_first) {
      for_each_part("scan", parts, terms,
                    [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
                      ScanCarries carries =
                          part == 0 ? carries_before(folder, tile, 0) : folder.new_carries();
                      folder.scan(folder.range_of(part), carries, !tiling.rehearses);
                      keep_partial(folder, partial(tile, part), carries.total());
                    });
    }
    for_each_part(only_carries_remain ? "carries" : "scan", parts, terms,
                  [&](TileFolder& folder, std::int64_t tile, std::int64_t part) {
                    ScanCarries carries = carries_before(folder, tile, part);
                    if (!only_carries_remain) {
                      folder.scan(folder.range_of(part), carries, true);
                    } else if (part > 0) {
                      folder.add_carries(folder.range_of(part), carries);
                    }
                  });
  } else if (parts == 1) {
    for_each_part("reduce", 1, terms, [](TileFolder& folder, auto...) {
      folder.finish_with(folder.add(folder.range_of(0)));
    });
  } else {
    for_each_part("parts", 1, parts,
                  [&](TileFolder& folder, std::int64_t tile, std::int64_t /*part*/) {
                    Cascade cascade = folder.new_cascade();
                    for (std::int64_t part = 0; part < parts; ++part)
                      push_partial(folder, cascade, partial(tile, part));
                    folder.finish_with(cascade.total());
                  });
  }
}

}  // namespace kufunc::detail
