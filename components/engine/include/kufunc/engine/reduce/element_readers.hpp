#pragma once

#include <kufunc/engine/reduce/reduction.hpp>

// How a device kernel reads the elements of a reduction or scan. Every reader has the members of
// FusedReader: a `Cursor` starts at `origin()` and is `moved` by a flat index or `stepped` along
// the first axis; `load` fetches its data, and `selects` and `operator()` use that. Loading is
// separate so that a kernel can have several loads in flight.
namespace kufunc::detail {

/// Reads an array that holds `Stored`, and has no mask.
template <class Element, class Stored>
struct PlainReader {
  using Cursor = const std::byte*;
  using Loaded = Stored;
  static constexpr bool is_masked = false;

  const std::byte* data;

  KOKKOS_FORCEINLINE_FUNCTION Cursor origin() const { return data; }
  KOKKOS_FORCEINLINE_FUNCTION static Cursor moved(Cursor cursor, const FoldIndexer& indexer,
                                                  std::int64_t index) {
    return cursor + indexer.offset(fold_operand::values, index);
  }
  KOKKOS_FORCEINLINE_FUNCTION static Cursor stepped(Cursor cursor, const FoldIndexer& indexer,
                                                    std::int64_t steps) {
    return cursor + indexer.stride(fold_operand::values) * steps;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Loaded load(Cursor cursor) {
    return load_element<Stored>(cursor);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(const Loaded& /*loaded*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION Element operator()(const Loaded& loaded) const {
    return convert<Element>(loaded);
  }
};

/// The same under a mask.
template <class Element, class Stored>
struct MaskedReader {
  struct Cursor {
    const std::byte* value;
    const std::byte* mask;
  };
  using Loaded = Partial<Stored>;
  static constexpr bool is_masked = true;

  Cursor first;

  KOKKOS_FORCEINLINE_FUNCTION Cursor origin() const { return first; }
  KOKKOS_FORCEINLINE_FUNCTION static Cursor moved(Cursor cursor, const FoldIndexer& indexer,
                                                  std::int64_t index) {
    const FoldIndexer::Steps offsets = indexer.offsets(index);
    return {cursor.value + offsets[fold_operand::values],
            cursor.mask + offsets[fold_operand::mask]};
  }
  KOKKOS_FORCEINLINE_FUNCTION static Cursor stepped(Cursor cursor, const FoldIndexer& indexer,
                                                    std::int64_t steps) {
    return {cursor.value + indexer.stride(fold_operand::values) * steps,
            cursor.mask + indexer.stride(fold_operand::mask) * steps};
  }
  KOKKOS_FORCEINLINE_FUNCTION static Loaded load(Cursor cursor) {
    return {load_element<Stored>(cursor.value), load_element<bool>(cursor.mask)};
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(const Loaded& loaded) { return loaded.is_set; }
  KOKKOS_FORCEINLINE_FUNCTION Element operator()(const Loaded& loaded) const {
    return convert<Element>(loaded.value());
  }
};

/// Reads an array of any dtype, which is fastest if that is `Stored`, under any mask. Only the
/// general paths use it.
template <class Element, class Stored>
struct AnyReader {
  struct Cursor {
    std::int64_t value;
    std::int64_t mask;
  };
  using Loaded = Partial<Element>;

  AnyData values;
  const std::byte* mask;

  /// The faster reader, for a reduction that `is_plain`.
  KOKKOS_FORCEINLINE_FUNCTION PlainReader<Element, Stored> plain() const { return {values.data}; }
  KOKKOS_FORCEINLINE_FUNCTION MaskedReader<Element, Stored> masked() const {
    return {{values.data, mask}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Cursor origin() { return {0, 0}; }
  KOKKOS_FORCEINLINE_FUNCTION Cursor moved(Cursor cursor, const FoldIndexer& indexer,
                                           std::int64_t index) const {
    indexer.locate(
        index, [&](const auto& axis, std::int64_t steps) { cursor = along(cursor, axis, steps); });
    return cursor;
  }
  KOKKOS_FORCEINLINE_FUNCTION static Cursor along(Cursor cursor, const auto& axis,
                                                  std::int64_t steps) {
    return {cursor.value + steps * axis.strides[fold_operand::values],
            cursor.mask + steps * axis.strides[fold_operand::mask]};
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(Cursor cursor) const {
    return load_several(Kokkos::Array<Cursor, 1>{cursor})[0].value;
  }
  template <std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION Kokkos::Array<Slot<Loaded>, Count> load_several(
      const Kokkos::Array<Cursor, Count>& cursors) const {
    Kokkos::Array<std::int64_t, Count> offsets;
    Kokkos::Array<std::uint8_t, Count> flags;
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      offsets[k] = cursors[k].value;
      flags[k] = mask == nullptr ? 1 : load_element<std::uint8_t>(mask + cursors[k].mask);
    }
    const auto elements = read_several<Element, Stored>(values, offsets);
    Kokkos::Array<Slot<Loaded>, Count> loaded;
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) loaded[k] = Loaded{elements[k], flags[k] != 0};
    return loaded;
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(const Loaded& loaded) { return loaded.is_set; }
  KOKKOS_FORCEINLINE_FUNCTION Element operator()(const Loaded& loaded) const {
    return loaded.value();
  }
};

/// `Stored` is the type that the values probably have, or `ComputedBy` a Body.
template <class Element, class Stored>
auto make_reader(const Reduction& reduction) {
  if constexpr (is_computed<Stored>) {
    return FusedReader<typename Stored::Computation>(reduction.fused);
  } else {
    return AnyReader<Element, Stored>{reduction.values, reduction.mask};
  }
}

template <Fold F, class Stored>
using ReaderFor =
    decltype(make_reader<typename F::Element, Stored>(std::declval<const Reduction&>()));

/// Gives any element of one row. It is not set where the mask leaves it out.
template <class Element, class Reader>
class RowElements {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RowElements(const Reader& reader, const ReductionLayout& layout,
                                          std::int64_t row)
      : reader_(reader),
        elements_(layout.elements),
        start_(reader.moved(reader.origin(), layout.rows, row)) {}

  KOKKOS_FORCEINLINE_FUNCTION Partial<Element> operator()(std::int64_t element) const {
    const auto loaded = reader_.load(reader_.moved(start_, elements_, element));
    if (!reader_.selects(loaded)) return {};
    return {reader_(loaded), true};
  }

  /// Loads all of these elements, and then calls `visit(number, element)` for those among the
  /// first `wanted` that the mask selects.
  template <std::size_t Count, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_several(const Kokkos::Array<std::int64_t, Count>& numbers,
                                               int wanted, const Visit& visit) const {
    Kokkos::Array<typename Reader::Cursor, Count> cursors;
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) cursors[k] = start_;
    elements_.locate_several(numbers, [&](int k, const auto& axis, std::int64_t steps) {
      cursors[k] = reader_.along(cursors[k], axis, steps);
    });
    const auto loaded = reader_.load_several(cursors);
    KUFUNC_UNROLL
    for (std::size_t k = 0; k < Count; ++k) {
      if (static_cast<int>(k) < wanted && reader_.selects(loaded[k].value))
        visit(numbers[k], reader_(loaded[k].value));
    }
  }

 private:
  const Reader& reader_;
  const FoldIndexer& elements_;
  Reader::Cursor start_;
};

}  // namespace kufunc::detail
