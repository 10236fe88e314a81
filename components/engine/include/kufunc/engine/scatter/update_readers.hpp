#pragma once

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/scatter/scatter.hpp>
#include <kufunc/engine/scatter/simple_updates.hpp>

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

/// The numbers `first`, `first + step` and so on. Those from `end` on stand for an earlier one,
/// so that no load needs a test.
template <int Count>
class UpdateNumbers {
 public:
  KOKKOS_FORCEINLINE_FUNCTION UpdateNumbers(std::int64_t first, std::int64_t end, int step)
      : first_(Kokkos::min(first, end - 1)),
        left_(static_cast<int>(
            Kokkos::clamp<std::int64_t>(end - first, 0, std::int64_t{Count} * step))),
        step_(step) {}

  KOKKOS_FORCEINLINE_FUNCTION bool has(int k) const { return k * step_ < left_; }

  /// Calls `visit(k, axis, steps along it)` for each update and axis.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void locate(const ScatterIndexer& indexer, const Visit& visit) const {
    Kokkos::Array<std::int64_t, Count> numbers;
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) numbers[k] = first_ + (has(k) ? k * step_ : 0);
    indexer.locate_several(numbers, visit);
  }

 private:
  std::int64_t first_;
  int left_;
  int step_;
};

/// Reads values that are probably `Stored`, unless that is `ComputedBy` a Body. `IsCompact` is for
/// a `Compact` fold.
template <class Element, class Stored, bool IsCompact = false>
class UpdateReader {
 public:
  explicit UpdateReader(const Scatter& scatter) : layout_(scatter) {
    if (scatter.value.data != nullptr) value_ = read<Element>(scatter.value, 0);
    if (scatter.values.data == nullptr || scatter.values.holds<Stored>())
      simple_ = SimpleUpdates::of(scatter, sizeof(Stored));
  }

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& layout() const { return layout_; }

  /// Gives updates `first`, `first + step` and so on.
  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    if (simple_.applies) return load_simple(static_cast<int>(first), static_cast<int>(end), step);
    if constexpr (IsCompact) {
      // The items move down a place each time, since a subscript would keep them out of registers.
      ThreadItems<Element> items{};
      KUFUNC_DO_NOT_UNROLL
      for (int k = 0; k < updates_per_thread; ++k) {
        const auto one = load_together<1>(first + std::int64_t{k} * step, end, step);
        KUFUNC_UNROLL
        for (int i = 0; i < updates_per_thread; ++i) {
          const bool is_last = i + 1 == updates_per_thread;
          items.cells[i] = is_last ? one.cells[0] : items.cells[i + 1];
          items.values[i] = is_last ? one.values[0] : items.values[i + 1];
        }
      }
      return items;
    } else {
      return load_together<updates_per_thread>(first, end, step);
    }
  }

  /// Calls `visit(cell, value)` for each update of a range in turn. The cells are listed ahead, so
  /// that those of a large target can be prefetched. If there is no need for that, the commonest
  /// scatter has a loop of its own. `cell_size` is 0 if `visit` leaves the target alone.
  template <class Visit>
  void for_each(std::int64_t first, std::int64_t end, std::int64_t cell_size,
                const Visit& visit) const {
    const bool prefetches =
        layout_.cell_count * cell_size >= HostTuning::Scatter::min_prefetched_target_bytes;
    if constexpr (!IsCompact) {
      if (!prefetches && try_simple(first, end, visit)) return;
    }
    ThreadItems<Element, host_batch> items;
    for (; first < end; first += host_batch) {
      const int count = list_on_host(first, std::min(first + host_batch, end), items);
      for (int k = 0; prefetches && k < count; ++k)
        prefetch_line<CacheLevel::first>(layout_.cells, items.cells[k] * cell_size);
      visit_listed(items, count, visit);
    }
  }

 private:
  template <std::size_t Count>
  using Offsets = Kokkos::Array<std::int64_t, Count>;

  static constexpr int host_batch = HostTuning::Scatter::prefetched_updates;

  /// The commonest scatter is of elements or rows, by one array of indices.
  template <class Visit>
  bool try_simple(std::int64_t first, std::int64_t end, const Visit& visit) const {
    if (layout_.indexer.rank() > 2 || layout_.index_count != 1 || layout_.mask != nullptr ||
        layout_.values.data == nullptr || !layout_.values.holds<Stored>())
      return false;
    const AnyData& indices = layout_.indices[0].indices;
    if (indices.holds<int>()) {
      for_each_simple<int>(first, end, visit);
    } else if (indices.holds<std::int64_t>()) {
      for_each_simple<std::int64_t>(first, end, visit);
    } else {
      return false;
    }
    return true;
  }

  /// Returns how many updates it has listed. It is out of line, so that all folds of one type share
  /// it.
  [[gnu::noinline]] int list_on_host(std::int64_t first, std::int64_t end,
                                     ThreadItems<Element, host_batch>& items) const {
    constexpr int at_once = HostTuning::Scatter::loaded_updates;
    const auto append = [&items, k = 0](std::int64_t cell, const Element& value) mutable {
      items.cells[k] = cell;
      items.values[k++] = value;
    };
    if (try_simple(first, end, append)) return static_cast<int>(end - first);
    int count = 0;
    for (; first < end; first += at_once) {
      const ThreadItems<Element, at_once> some = load_together<at_once>(first, end, 1);
      for (int k = 0; k < at_once; ++k) {
        if (some.cells[k] == no_cell) continue;
        items.cells[count] = some.cells[k];
        items.values[count++] = some.values[k];
      }
    }
    return count;
  }

  /// It works on a copy of the visitor, which then stays in registers.
  template <class Visit>
  static void visit_listed(const ThreadItems<Element, host_batch>& items, int count, Visit visit) {
    for (int k = 0; k < count; ++k) visit(items.cells[k], items.values[k].value);
  }

  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load_simple(int first, int end, int step) const {
    const auto* const values = reinterpret_cast<const Stored*>(layout_.values.data);
    const std::byte* const words = layout_.indices[0].indices.data;
    Kokkos::Array<Slot<Stored>, updates_per_thread> stored;
    Kokkos::Array<int, updates_per_thread> indices;
    Kokkos::Array<int, updates_per_thread> starts;
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      auto rest = static_cast<std::uint32_t>(Kokkos::min(first + k * step, end - 1));
      const auto x = static_cast<int>(simple_.run.split(rest));
      const auto y = static_cast<int>(rest);
      const int word = x * simple_.along.index + y * simple_.across.index;
      indices[k] = load_once(reinterpret_cast<const int*>(words)[word]);
      if (values != nullptr)
        stored[k] = load_once(values[x * simple_.along.value + y * simple_.across.value]);
      starts[k] = x * simple_.along.cell + y * simple_.across.cell;
    }
    const auto origin = static_cast<int>(layout_.first_cell);
    const auto begin = static_cast<int>(layout_.window_begin);
    const auto size = static_cast<unsigned>(layout_.window_end - layout_.window_begin);
    ThreadItems<Element> items;
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      const int index = indices[k] < 0 ? indices[k] + simple_.wrap : indices[k];
      const int cell = origin + index * simple_.stride + starts[k];
      const bool is_wanted = first + k * step < end && static_cast<unsigned>(cell - begin) < size;
      items.cells[k] = is_wanted ? cell : no_cell;
      items.values[k] =
          values != nullptr ? convert<Element>(stored[k].value) : Element(value_.value);
    }
    return items;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element, Count> load_together(std::int64_t first,
                                                                        std::int64_t end,
                                                                        int step) const {
    const UpdateNumbers<Count> numbers(first, end, step);
    ThreadItems<Element, Count> items{};
    Offsets<Count> values{};
    Offsets<Count> indices{};
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) items.cells[k] = layout_.first_cell;
    numbers.locate(layout_.indexer, [&](int k, const auto& axis, std::int64_t steps) {
      values[k] += steps * axis.strides[scatter_operand::values];
      indices[k] += steps * axis.strides[scatter_operand::first_index];
      items.cells[k] += steps * axis.strides[scatter_operand::target];
    });
    if (layout_.values.data != nullptr) {
      items.values = read_several<Element, Stored, true>(layout_.values, values);
    } else {
      KUFUNC_UNROLL
      for (int k = 0; k < Count; ++k) items.values[k] = value_;
    }
    KUFUNC_DO_NOT_UNROLL
    for (int i = 0; i < layout_.index_count; ++i) {
      if (i > 0) indices = offsets_of(scatter_operand::first_index + i, numbers);
      add_indices(layout_.indices[i], indices, items.cells);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (!layout_.is_in_window(items.cells[k]) || !numbers.has(k)) items.cells[k] = no_cell;
    }
    if (layout_.mask == nullptr) return items;
    const Offsets<Count> flags = offsets_of(scatter_operand::mask, numbers);
    KUFUNC_UNROLL
    for (int k = 0; k < Count; ++k) {
      if (layout_.mask[flags[k]] == std::byte{0}) items.cells[k] = no_cell;
    }
    return items;
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Offsets<Count> offsets_of(int operand,
                                                        const UpdateNumbers<Count>& numbers) const {
    Offsets<Count> offsets{};
    numbers.locate(layout_.indexer, [&](int k, const auto& axis, std::int64_t steps) {
      offsets[k] += steps * axis.strides[operand];
    });
    return offsets;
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

  /// Moves each cell along the target's axis that the array names.
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION static void add_indices(const IndexArray& array,
                                                      const Offsets<Count>& offsets,
                                                      Offsets<Count>& cells) {
    const auto indices =
        array.indices.holds<int>()
            ? read_several<std::int64_t, int, true>(array.indices, offsets)
            : read_several<std::int64_t, std::int64_t, true>(array.indices, offsets);
    // The arithmetic is unsigned, because an index that the mask leaves out may be anything.
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      const std::int64_t given = indices[k].value;
      const auto index = static_cast<std::uint64_t>(given < 0 ? given + array.wrap : given);
      cells[k] = static_cast<std::int64_t>(static_cast<std::uint64_t>(cells[k]) +
                                           index * static_cast<std::uint64_t>(array.stride));
    }
  }

  ScatterLayout layout_;
  Slot<Element> value_;
  SimpleUpdates simple_;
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
    const UpdateNumbers<updates_per_thread> numbers(first, end, step);
    Kokkos::Array<typename FusedReader<B>::Cursor, updates_per_thread> cursors;
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      cursors[k] = reader_.origin();
      items.cells[k] = layout_.first_cell;
    }
    numbers.locate(layout_.indexer, [&](int k, const auto& axis, std::int64_t steps) {
      cursors[k] = reader_.along(cursors[k], axis, steps);
      items.cells[k] += steps * axis.strides[scatter_operand::target];
    });
    const auto loaded = reader_.load_several(cursors);
    KUFUNC_UNROLL
    for (int k = 0; k < updates_per_thread; ++k) {
      if (numbers.has(k) && reader_.selects(loaded[k].value)) {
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
  [[gnu::noinline]] void for_each(std::int64_t first, std::int64_t end, std::int64_t /*cell_size*/,
                                  Visit visit) const {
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
