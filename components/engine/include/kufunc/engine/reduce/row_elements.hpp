#pragma once

#include <kufunc/engine/reduce/reduction.hpp>

// How a device kernel reads the elements of a reduction or scan: from an array that probably holds
// `Stored`, or through a Body.
namespace kufunc::detail {

/// Any element of one row.
template <class Element, class Stored>
class RowElements {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RowElements(const NoReader& /*reader*/, const ReductionLayout& layout,
                                          std::int64_t row)
      : layout_(layout),
        values_(layout.rows.offset(fold_operand::values, row)),
        mask_(layout.mask == nullptr ? 0 : layout.rows.offset(fold_operand::mask, row)) {}

  /// It is not set where the mask leaves it out.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Element> operator()(std::int64_t element) const {
    const FoldIndexer& elements = layout_.elements;
    return {read<Element, Stored>(layout_.values,
                                  values_ + elements.offset(fold_operand::values, element)),
            layout_.mask == nullptr ||
                layout_.mask[mask_ + elements.offset(fold_operand::mask, element)] != std::byte{0}};
  }

 private:
  const ReductionLayout& layout_;
  std::int64_t values_;
  std::int64_t mask_;
};

template <class Element, Body B>
class RowElements<Element, ComputedBy<B>> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION RowElements(const FusedReader<B>& reader,
                                          const ReductionLayout& layout, std::int64_t row)
      : reader_(reader),
        elements_(layout.elements),
        start_(reader.moved(reader.origin(), layout.rows, row)) {}

  KOKKOS_FORCEINLINE_FUNCTION Partial<Element> operator()(std::int64_t element) const {
    const auto inputs = reader_.load(reader_.moved(start_, elements_, element));
    if (!reader_.selects(inputs)) return {};
    return {reader_(inputs), true};
  }

 private:
  const FusedReader<B>& reader_;
  const FoldIndexer& elements_;
  FusedReader<B>::Cursor start_;
};

/// Steps through every `step`th element of a row. Loading an element is apart from using it, so
/// that several loads can be in flight. This one needs the elements to lie along one axis, with no
/// mask.
template <class Element, class Stored, bool OneAxis = true>
struct RowStepper {
  using Cursor = const std::byte*;
  using Loaded = Stored;
  static constexpr bool is_masked = false;
  /// Loads in flight for each slot. Wider elements would take too many registers.
  static constexpr int batch = sizeof(Stored) <= 4 ? 4 : 2;

  const NoReader& reader;
  const ReductionLayout& layout;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION Cursor start(std::int64_t row, std::int64_t element) const {
    return layout.values.data + (layout.rows.offset(fold_operand::values, row) +
                                 element * layout.elements.stride(fold_operand::values));
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance(Cursor& cursor) const {
    cursor += layout.elements.stride(fold_operand::values) * step;
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(Cursor cursor, std::int64_t /*element*/) const {
    return load_element<Stored>(cursor);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(const Loaded& /*loaded*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static Element element(const Loaded& loaded) {
    return convert<Element>(loaded);
  }
};

/// Without `OneAxis`, the cursor stays at the start of its row.
template <class Element, Body B, bool OneAxis>
struct RowStepper<Element, ComputedBy<B>, OneAxis> {
  using Cursor = FusedReader<B>::Cursor;
  using Loaded = B::Inputs;
  static constexpr bool is_masked = MaskedBody<B>;
  static constexpr int batch = OneAxis && sizeof(Loaded) <= 4 ? 4 : 1 + int{sizeof(Loaded) <= 12};

  const FusedReader<B>& reader;
  const ReductionLayout& layout;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION Cursor start(std::int64_t row, std::int64_t element) const {
    const Cursor first = reader.moved(reader.origin(), layout.rows, row);
    return OneAxis ? reader.moved(first, layout.elements.origin(), element) : first;
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance([[maybe_unused]] Cursor& cursor) const {
    if constexpr (OneAxis) cursor = reader.moved(cursor, layout.elements.origin(), step);
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Cursor& cursor, std::int64_t element) const {
    return reader.load(OneAxis ? cursor : reader.moved(cursor, layout.elements, element));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Loaded& loaded) const {
    return reader.selects(loaded);
  }
  KOKKOS_FORCEINLINE_FUNCTION Element element(const Loaded& loaded) const { return reader(loaded); }
};

}  // namespace kufunc::detail
