#pragma once

#include <kufunc/engine/reduce/reduction.hpp>

// How a device kernel reads the terms of a reduction or scan: from an array that probably holds
// `Stored`, or through a Body.
namespace kufunc::detail {

/// Any term of one line.
template <class Term, class Stored>
class LineTerms {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LineTerms(const NoReader& /*reader*/, const ReductionLayout& lineup,
                                        std::int64_t line)
      : lineup_(lineup),
        values_(lineup.lines.offset(track::values, line)),
        mask_(lineup.mask == nullptr ? 0 : lineup.lines.offset(track::mask, line)) {}

  /// It is not set where the mask leaves it out.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Term> operator()(std::int64_t term) const {
    const Tracks& terms = lineup_.terms;
    return {read<Term, Stored>(lineup_.values, values_ + terms.offset(track::values, term)),
            lineup_.mask == nullptr ||
                lineup_.mask[mask_ + terms.offset(track::mask, term)] != std::byte{0}};
  }

 private:
  const ReductionLayout& lineup_;
  std::int64_t values_;
  std::int64_t mask_;
};

template <class Term, Body B>
class LineTerms<Term, ComputedBy<B>> {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LineTerms(const FusedReader<B>& reader, const ReductionLayout& lineup,
                                        std::int64_t line)
      : reader_(reader),
        terms_(lineup.terms),
        start_(reader.moved(reader.origin(), lineup.lines, line)) {}

  KOKKOS_FORCEINLINE_FUNCTION Partial<Term> operator()(std::int64_t term) const {
    const auto inputs = reader_.load(reader_.moved(start_, terms_, term));
    if (!reader_.selects(inputs)) return {};
    return {reader_(inputs), true};
  }

 private:
  const FusedReader<B>& reader_;
  const Tracks& terms_;
  FusedReader<B>::Cursor start_;
};

/// Steps through every `step`th term of a line. Loading a term is apart from using it, so that
/// several loads can be in flight. This one needs the terms to lie along one axis, with no mask.
template <class Term, class Stored, bool OneAxis = true>
struct TermStepper {
  using Cursor = const std::byte*;
  using Loaded = Stored;
  static constexpr bool is_masked = false;
  /// Loads in flight for each slot. Wider terms would take too many registers.
  static constexpr int batch = sizeof(Stored) <= 4 ? 4 : 2;

  const NoReader& reader;
  const ReductionLayout& lineup;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION Cursor start(std::int64_t line, std::int64_t term) const {
    return lineup.values.data +
           (lineup.lines.offset(track::values, line) + term * lineup.terms.stride(track::values));
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance(Cursor& cursor) const {
    cursor += lineup.terms.stride(track::values) * step;
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(Cursor cursor, std::int64_t /*term*/) const {
    return load_element<Stored>(cursor);
  }
  KOKKOS_FORCEINLINE_FUNCTION static bool selects(const Loaded& /*loaded*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static Term term(const Loaded& loaded) {
    return convert<Term>(loaded);
  }
};

/// Without `OneAxis`, the cursor stays at the start of its line.
template <class Term, Body B, bool OneAxis>
struct TermStepper<Term, ComputedBy<B>, OneAxis> {
  using Cursor = FusedReader<B>::Cursor;
  using Loaded = B::Inputs;
  static constexpr bool is_masked = MaskedBody<B>;
  static constexpr int batch = OneAxis && sizeof(Loaded) <= 4 ? 4 : 1 + int{sizeof(Loaded) <= 12};

  const FusedReader<B>& reader;
  const ReductionLayout& lineup;
  int step;

  KOKKOS_FORCEINLINE_FUNCTION Cursor start(std::int64_t line, std::int64_t term) const {
    const Cursor first = reader.moved(reader.origin(), lineup.lines, line);
    return OneAxis ? reader.moved(first, lineup.terms.origin(), term) : first;
  }
  KOKKOS_FORCEINLINE_FUNCTION void advance([[maybe_unused]] Cursor& cursor) const {
    if constexpr (OneAxis) cursor = reader.moved(cursor, lineup.terms.origin(), step);
  }
  KOKKOS_FORCEINLINE_FUNCTION Loaded load(const Cursor& cursor, std::int64_t term) const {
    return reader.load(OneAxis ? cursor : reader.moved(cursor, lineup.terms, term));
  }
  KOKKOS_FORCEINLINE_FUNCTION bool selects(const Loaded& loaded) const {
    return reader.selects(loaded);
  }
  KOKKOS_FORCEINLINE_FUNCTION Term term(const Loaded& loaded) const { return reader(loaded); }
};

}  // namespace kufunc::detail
