#pragma once

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/scatter/scatter.hpp>

#include <algorithm>

// How a kernel reads a scatter's updates: from arrays, or through a Body. A reader's `load` gives a
// device's thread a few updates, and its `for_each` gives a host's thread a range of them.
namespace kufunc::detail {

inline constexpr int updates_per_thread = DeviceTuning::Scatter::updates_per_thread;
inline constexpr std::int64_t no_cell = -1;

/// The updates that one thread has loaded. Those that it is to leave out have `no_cell`.
template <class Element, int Count = updates_per_thread>
struct ThreadItems {
  Kokkos::Array<std::int64_t, Count> cells;
  Kokkos::Array<Slot<Element>, Count> values;
};

/// Reads values that are probably `Stored`, unless that is `ComputedBy` a Body. `IsCompact` is for
/// a `Compact` fold.
template <class Element, class Stored, bool IsCompact = false>
class UpdateReader {
 public:
  explicit UpdateReader(const Scatter& scatter) : layout_(scatter) {
    if (scatter.value.data != nullptr) value_ = read<Element>(scatter.value, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& layout() const { return layout_; }

  /// Gives updates `first`, `first + step` and so on.
  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    if constexpr (IsCompact) {
      ThreadItems<Element> items;
      KUFUNC_DO_NOT_UNROLL
      for (int k = 0; k < updates_per_thread; ++k) {
        const auto one = load_together<1>(first + std::int64_t{k} * step, end, step);
        items.cells[k] = one.cells[0];
        items.values[k] = one.values[0];
      }
      return items;
    } else {
      return load_together<updates_per_thread>(first, end, step);
    }
  }

  /// Calls `visit(cell, value)` for each update of a range in turn. The commonest scatter, of
  /// elements or rows by one array of indices, has a loop of its own.
  template <class Visit>
  void for_each(std::int64_t first, std::int64_t end, const Visit& visit) const {
    if constexpr (!IsCompact) {
      const AnyData& indices = layout_.indices[0].indices;
      if (is_simple() && indices.holds<int>()) return for_each_simple<int>(first, end, visit);
      if (is_simple() && indices.holds<std::int64_t>())
        return for_each_simple<std::int64_t>(first, end, visit);
    }
    for (; first < end; first += host_batch) {
      const ThreadItems<Element, host_batch> items = load_on_host(first, end);
      for (int k = 0; k < host_batch; ++k) {
        if (items.cells[k] != no_cell) visit(items.cells[k], items.values[k].value);
      }
    }
  }

 private:
  static constexpr int host_batch = HostTuning::Scatter::loaded_updates;

  bool is_simple() const {
    return layout_.indexer.rank() <= 2 && layout_.index_count == 1 && layout_.mask == nullptr &&
           layout_.values.data != nullptr && layout_.values.holds<Stored>();
  }

  /// It is out of line, so that all folds of one type share it.
  [[gnu::noinline]] ThreadItems<Element, host_batch> load_on_host(std::int64_t first,
                                                                  std::int64_t end) const {
    return load_together<host_batch>(first, end, 1);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element, Count> load_together(std::int64_t first,
                                                                        std::int64_t end,
                                                                        int step) const {
    const auto number = [&](int k) { return first + std::int64_t{k} * step; };
    const auto offset = [&](std::size_t operand, int k) {
      return layout_.indexer.offset(operand, Kokkos::min(number(k), end - 1));
    };
    ThreadItems<Element, Count> items;
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      items.values[k] =
          layout_.values.data == nullptr
              ? Element(value_.value)
              : read<Element, Stored, true>(layout_.values, offset(scatter_operand::values, k));
      items.cells[k] = layout_.first_cell + offset(scatter_operand::target, k);
    }
    KUFUNC_DO_NOT_UNROLL
    for (int i = 0; i < layout_.index_count; ++i) add_indices(i, offset, items);
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      const bool is_left_out =
          layout_.mask != nullptr && layout_.mask[offset(scatter_operand::mask, k)] == std::byte{0};
      if (is_left_out || !layout_.is_in_window(items.cells[k]) || number(k) >= end)
        items.cells[k] = no_cell;
    }
    return items;
  }

  /// It is out of line and works on copies of everything, so that the loop stays in registers.
  template <class Index, class Visit>
  [[gnu::noinline]] void for_each_simple(std::int64_t first, std::int64_t end, Visit visit) const {
    using namespace scatter_operand;  // NOLINT(google-build-using-namespace)
    constexpr std::int64_t batch = HostTuning::Scatter::prefetched_updates;
    const IndexArray array = layout_.indices[0];
    const auto along = layout_.indexer.listed_axes().front().strides;
    const auto across = layout_.indexer.listed_axes().back().strides;
    const std::int64_t run = layout_.indexer.run();
    const std::int64_t origin = layout_.first_cell;
    const std::byte* const all_values = layout_.values.data;
    for (std::int64_t line = first / run, done = first % run; first < end;) {
      const auto offset = [&](std::size_t i) { return line * across[i] + done * along[i]; };
      const std::byte* const indices = array.indices.data + offset(first_index);
      const std::byte* const own_values = all_values + offset(values);
      const std::int64_t cell = origin + offset(target);
      const std::int64_t length = std::min({end - first, run - done, batch});
      read_ahead(indices, along[first_index] == 0 ? 1 : length * std::int64_t{sizeof(Index)});
      read_ahead(own_values, length * std::int64_t{sizeof(Stored)});
      for (std::int64_t i = 0; i < length; ++i) {
        const auto index = load_element<Index>(indices + i * along[first_index]);
        visit(cell + i * along[target] + (index < 0 ? index + array.wrap : index) * array.stride,
              convert<Element>(load_element<Stored>(own_values + i * along[values])));
      }
      first += length;
      done += length;
      if (done < run) continue;
      done = 0;
      ++line;
    }
  }

  /// Moves each cell along the target's axis that index array `i` names.
  template <class OffsetOf, int Count>
  KOKKOS_FORCEINLINE_FUNCTION void add_indices(int i, const OffsetOf& offset,
                                               ThreadItems<Element, Count>& items) const {
    const IndexArray& array = layout_.indices[i];
    const auto operand = scatter_operand::first_index + static_cast<std::size_t>(i);
    Kokkos::Array<std::int64_t, Count> indices;
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      const std::int64_t at = offset(operand, k);
      indices[k] = array.indices.holds<int>()
                       ? read<std::int64_t, int, true>(array.indices, at)
                       : read<std::int64_t, std::int64_t, true>(array.indices, at);
    }
    // The arithmetic is unsigned, because an index that the mask leaves out may be anything.
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      const auto index =
          static_cast<std::uint64_t>(indices[k] < 0 ? indices[k] + array.wrap : indices[k]);
      items.cells[k] = static_cast<std::int64_t>(static_cast<std::uint64_t>(items.cells[k]) +
                                                 index * static_cast<std::uint64_t>(array.stride));
    }
  }

  ScatterLayout layout_;
  Slot<Element> value_;
};

/// Reads updates whose indices, value and mask a Body computes.
template <class Element, Body B, bool IsCompact>
class UpdateReader<Element, ComputedBy<B>, IsCompact> {
  static constexpr std::size_t index_count = B::Outputs::size - 1;
  using Indices = std::make_index_sequence<index_count>;

 public:
  explicit UpdateReader(const Scatter& scatter) : layout_(scatter), reader_(scatter.fused) {}

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& layout() const { return layout_; }

  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    ThreadItems<Element> items;
    Kokkos::Array<Slot<typename B::Inputs>, updates_per_thread> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      auto cursor = reader_.origin();
      items.cells[k] = layout_.first_cell;
      layout_.indexer.locate(Kokkos::min(first + std::int64_t{k} * step, end - 1),
                             [&](const auto& axis, std::int64_t steps) {
                               cursor = reader_.along(cursor, axis.origin, steps);
                               items.cells[k] += steps * axis.strides[scatter_operand::target];
                             });
      loaded[k] = reader_.load(cursor);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (first + std::int64_t{k} * step < end && reader_.selects(loaded[k].value)) {
        const auto results = reader_(loaded[k].value);
        items.values[k] = get<index_count>(results);
        items.cells[k] += offset_of(results, Indices{});
        if (layout_.is_in_window(items.cells[k])) continue;
      }
      items.cells[k] = no_cell;
    }
    return items;
  }

  /// It works on a copy of the reader. No store to a cell can alias that, so the loop stays in
  /// registers.
  template <class Visit>
  [[gnu::noinline]] void for_each(std::int64_t first, std::int64_t end, Visit visit) const {
    const UpdateReader own = *this;
    const FusedReader<B>& reader = own.reader_;
    const ScatterIndexer& indexer = own.layout_.indexer;
    while (first < end) {
      // These updates are the rest of a run along the first axis.
      const std::int64_t count = std::min(end - first, indexer.run() - first % indexer.run());
      auto cursor = reader.moved(reader.origin(), indexer, first);
      std::int64_t cell = layout_.first_cell + indexer.offset(scatter_operand::target, first);
      for (std::int64_t i = 0; i < count; ++i) {
        const auto inputs = reader.load(cursor);
        if (reader.selects(inputs)) {
          const auto results = reader(inputs);
          visit(cell + own.offset_of(results, Indices{}), get<index_count>(results));
        }
        cursor = reader.stepped(cursor, indexer, 1);
        cell += indexer.stride(scatter_operand::target);
      }
      first += count;
    }
  }

 private:
  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(const B::Outputs& results,
                                                     std::index_sequence<I...> /*indices*/) const {
    return ((get<I>(results) * layout_.indices[I].stride) + ...);
  }

  ScatterLayout layout_;
  FusedReader<B> reader_;
};

}  // namespace kufunc::detail
