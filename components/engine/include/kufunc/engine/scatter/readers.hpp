#pragma once

#include <kufunc/backend/host_prefetch.hpp>
#include <kufunc/engine/scatter/scatter.hpp>

// How a kernel reads a scatter's updates: from arrays, or through a Body.
namespace kufunc::detail {

inline constexpr int updates_at_once = 4;
inline constexpr std::int64_t no_cell = -1;

/// A thread reads a few updates at a time, so that their loads are in flight together.
template <class Element>
struct ThreadItems {
  Kokkos::Array<std::int64_t, updates_at_once> cells;
  Kokkos::Array<Slot<Element>, updates_at_once> values;
};

template <class Element, class Stored>
class UpdateReader {
  static constexpr int batch = updates_at_once;

 public:
  explicit UpdateReader(const Scatter& scatter) : updates_(scatter) {
    if (scatter.value.data != nullptr) value_ = read<Element>(scatter.value, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& updates() const { return updates_; }

  /// The updates `first`, `first + step` and so on; with `no_cell` for those to be left out.
  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    const auto number = [&](int k) { return first + std::int64_t{k} * step; };
    const auto offset = [&](std::size_t array, int k) {
      return updates_.indexer.offset(array, Kokkos::min(number(k), end - 1));
    };
    ThreadItems<Element> items;
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      items.values[k] =
          updates_.values.data == nullptr
              ? Element(value_.value)
              : read<Element, Stored, true>(updates_.values, offset(scatter_operand::values, k));
      items.cells[k] = updates_.first_cell + offset(scatter_operand::target, k);
    }
    KUFUNC_DO_NOT_UNROLL
    for (int i = 0; i < updates_.index_count; ++i) add_indices(i, offset, items.cells);
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      const bool is_masked = updates_.mask != nullptr &&
                             updates_.mask[offset(scatter_operand::mask, k)] == std::byte{0};
      if (is_masked || !updates_.is_in_window(items.cells[k]) || number(k) >= end)
        items.cells[k] = no_cell;
    }
    return items;
  }

  /// For a host: calls `visit(cell, value)` for some updates in turn. The commonest scatter, by one
  /// vector of indices, has a loop of its own.
  template <class Visit>
  void for_each(std::int64_t first, std::int64_t end, const Visit& visit) const {
    const AnyData& indices = updates_.indices[0].indices;
    const bool is_simple = updates_.indexer.is_one_axis() && updates_.index_count == 1 &&
                           updates_.mask == nullptr &&
                           updates_.indexer.stride(scatter_operand::target) == 0 &&
                           updates_.values.data != nullptr && updates_.values.holds<Stored>();
    if (is_simple && indices.holds<int>()) return for_each_simple<int>(first, end, visit);
    if (is_simple && indices.holds<std::int64_t>())
      return for_each_simple<std::int64_t>(first, end, visit);
    for (; first < end; first += batch) {
      const ThreadItems<Element> items = load(first, end, 1);
      for (int k = 0; k < batch; ++k) {
        if (items.cells[k] != no_cell) visit(items.cells[k], items.values[k].value);
      }
    }
  }

 private:
  /// Apart, and with copies of everything, so that the loop stays in registers.
  template <class Index, class Visit>
  [[gnu::noinline]] void for_each_simple(std::int64_t first, std::int64_t end, Visit visit) const {
    constexpr std::int64_t batch_size = 64;  // a few cache lines to read ahead at a time
    const IndexArray array = updates_.indices[0];
    const std::int64_t value_step = updates_.indexer.stride(scatter_operand::values);
    const std::int64_t index_step = updates_.indexer.stride(scatter_operand::first_index);
    const std::int64_t origin = updates_.first_cell;
    for (; first < end; first += batch_size) {
      const std::byte* const indices = array.indices.data + first * index_step;
      const std::byte* const values = updates_.values.data + first * value_step;
      read_ahead(indices, batch_size * sizeof(Index));
      read_ahead(values, batch_size * sizeof(Stored));
      for (std::int64_t i = 0, count = std::min(end - first, batch_size); i < count; ++i) {
        const auto index = load_element<Index>(indices + i * index_step);
        visit(origin + (index < 0 ? index + array.wrap : index) * array.stride,
              convert<Element>(load_element<Stored>(values + i * value_step)));
      }
    }
  }

  template <class OffsetOf>
  KOKKOS_FORCEINLINE_FUNCTION void add_indices(int i, const OffsetOf& offset,
                                               Kokkos::Array<std::int64_t, batch>& cells) const {
    const IndexArray& array = updates_.indices[i];
    const auto operand = scatter_operand::first_index + static_cast<std::size_t>(i);
    Kokkos::Array<std::int64_t, batch> indices;
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      const std::int64_t at = offset(operand, k);
      indices[k] = array.indices.holds<int>()
                       ? read<std::int64_t, int, true>(array.indices, at)
                       : read<std::int64_t, std::int64_t, true>(array.indices, at);
    }
    // Unsigned, because an index that the mask leaves out may be anything.
    KUFUNC_UNROLL
    for (int k = 0; k < batch; ++k) {
      const auto index =
          static_cast<std::uint64_t>(indices[k] < 0 ? indices[k] + array.wrap : indices[k]);
      cells[k] = static_cast<std::int64_t>(static_cast<std::uint64_t>(cells[k]) +
                                           index * static_cast<std::uint64_t>(array.stride));
    }
  }

  ScatterLayout updates_;
  Slot<Element> value_;
};

template <class Element, Body B>
class UpdateReader<Element, ComputedBy<B>> {
  static constexpr std::size_t index_count = B::Outputs::size - 1;
  using Indices = std::make_index_sequence<index_count>;

 public:
  explicit UpdateReader(const Scatter& scatter) : updates_(scatter), reader_(scatter.fused) {}

  KOKKOS_FORCEINLINE_FUNCTION const ScatterLayout& updates() const { return updates_; }

  KOKKOS_FORCEINLINE_FUNCTION ThreadItems<Element> load(std::int64_t first, std::int64_t end,
                                                        int step) const {
    ThreadItems<Element> items;
    Kokkos::Array<Slot<typename B::Inputs>, updates_at_once> loaded;
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      auto cursor = reader_.origin();
      items.cells[k] = updates_.first_cell;
      updates_.indexer.locate(Kokkos::min(first + std::int64_t{k} * step, end - 1),
                              [&](const auto& axis, std::int64_t steps) {
                                cursor = reader_.moved(cursor, axis.origin, steps);
                                items.cells[k] += steps * axis.strides[scatter_operand::target];
                              });
      loaded[k] = reader_.load(cursor);
    }
    KUFUNC_UNROLL
    for (int k = 0; k < updates_at_once; ++k) {
      if (first + std::int64_t{k} * step < end && reader_.selects(loaded[k].value)) {
        const auto results = reader_(loaded[k].value);
        items.values[k] = get<index_count>(results);
        items.cells[k] += offset_of(results, Indices{});
        if (updates_.is_in_window(items.cells[k])) continue;
      }
      items.cells[k] = no_cell;
    }
    return items;
  }

  /// For a host. It works on copies, which no store to a cell can be taken to change, so that the
  /// loop stays in registers.
  template <class Visit>
  [[gnu::noinline]] void for_each(std::int64_t first, std::int64_t end, Visit visit) const {
    const UpdateReader own = *this;
    const FusedReader<B>& reader = own.reader_;
    const ScatterIndexer& indexer = own.updates_.indexer;
    while (first < end) {
      // The rest of a run along the first axis.
      const std::int64_t count = std::min(end - first, indexer.run() - first % indexer.run());
      auto cursor = reader.moved(reader.origin(), indexer, first);
      std::int64_t cell = updates_.first_cell + indexer.offset(scatter_operand::target, first);
      for (std::int64_t i = 0; i < count; ++i) {
        const auto inputs = reader.load(cursor);
        if (reader.selects(inputs)) {
          const auto results = reader(inputs);
          visit(cell + own.offset_of(results, Indices{}), get<index_count>(results));
        }
        cursor = reader.moved(cursor, indexer.origin(), 1);
        cell += indexer.stride(scatter_operand::target);
      }
      first += count;
    }
  }

 private:
  template <std::size_t... I>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset_of(const B::Outputs& results,
                                                     std::index_sequence<I...> /*indices*/) const {
    return ((get<I>(results) * updates_.indices[I].stride) + ...);
  }

  ScatterLayout updates_;
  FusedReader<B> reader_;
};

}  // namespace kufunc::detail
