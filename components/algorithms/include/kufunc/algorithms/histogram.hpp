#pragma once

#include <kufunc/algorithms/searching.hpp>
#include <kufunc/math/reductions.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

namespace kufunc {
namespace detail {

/// Throws ValueError for fewer than `least` bins, and ShapeError for too many.
void check_bin_count(std::string_view name, std::int64_t bins, std::int64_t least);

/// Throws ValueError unless the range is finite and does not fall.
void check_bin_range(double low, double high);

/// Throws ValueError unless there is an edge, and none is a NaN or less than the one before.
void check_bin_edges(std::span<const double> edges);

[[noreturn]] void throw_narrow_bins(std::int64_t bins, double low, double high);

/// Finds the bin of a value in the precision `T`, unless it is so near an edge that rounding
/// might matter. It then gives -1.
template <class T>
struct BinEstimate {
  T low;
  T scale;
  T count;   ///< 0 if there is never an estimate
  T margin;  ///< in bins

  /// The edges are rounded to `Edge`.
  template <class Edge>
  static BinEstimate of(std::int64_t bins, double low, double high) {
    constexpr bool is_half = !std::same_as<Edge, T>;
    constexpr double epsilon = is_half ? 0x1p-10 : std::numeric_limits<T>::epsilon();
    constexpr double tiny = is_half ? 0x1p-14 : std::numeric_limits<T>::min();
    const double scale = static_cast<double>(bins) / (high - low);
    const double largest = std::max(std::abs(low), std::abs(high));
    // The edge, the lower end, the difference, the scale and the product are each rounded.
    const double margin = (16 * epsilon * largest + 4 * tiny) * scale;
    const bool is_in_range = bins < 1 << 30 && scale > 1e-30 && scale < 1e30 && largest < 1e30;
    if (!is_in_range || margin >= 0.25) return {0, 0, 0, 0};
    return {static_cast<T>(low), static_cast<T>(scale), static_cast<T>(bins),
            static_cast<T>(margin)};
  }

  KOKKOS_FORCEINLINE_FUNCTION int operator()(T x) const {
    const T place = (x - low) * scale;
    if (!is_less(T{0}, place) || !is_less(place, count)) return -1;
    const auto bin = static_cast<int>(place);
    const T within = place - static_cast<T>(bin);
    return within > margin && within < 1 - margin ? bin : -1;
  }
};

/// The bin of a value, or `bins` if it has none. As in NumPy, the edges are those of `linspace`
/// rounded to `T`, and they have the last word.
template <class T>
struct EqualBins : PureFunctor {
  std::int64_t bins;
  double low;
  double high;
  double width = (high - low) / static_cast<double>(bins);
  double scale = static_cast<double>(bins) / (high - low);
  double last = static_cast<double>(bins - 1);
  BinEstimate<Widened<T>> estimate = BinEstimate<Widened<T>>::template of<T>(bins, low, high);

  KOKKOS_FORCEINLINE_FUNCTION Widened<T> inner_edge(double i) const {
    return convert<T>(low + unfused_product(i, width));
  }
  KOKKOS_FORCEINLINE_FUNCTION Widened<T> edge(std::int64_t i) const {
    return i == bins ? Widened<T>(convert<T>(high)) : inner_edge(static_cast<double>(i));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(T value) const {
    const Widened<T> x = value;
    if (const int bin = estimate(x); bin >= 0) [[likely]]
      return bin;
    if (!is_less_or_equal(edge(0), x) || !is_less_or_equal(x, edge(bins))) return bins;
    // Conversions of 64 bits are a device's slowest instructions, so there are only two.
    const double guess = (x - low) * scale;
    const double at_most_last = guess < last ? guess : last;
    const auto bin = static_cast<std::int64_t>(at_most_last > 0 ? at_most_last : 0);
    const auto place = static_cast<double>(bin);
    const bool is_below = x < inner_edge(place);
    const bool is_above = x >= inner_edge(place + 1);
    const int up = is_above && place < last ? 1 : 0;
    return bin + (is_below ? -1 : up);
  }
};

/// The same from the number of edges that are at most the value. The last bin has both its edges.
struct ListedBins : PureFunctor {
  std::int64_t bins;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator()(std::int64_t edges, bool is_on_last) const {
    if (is_on_last && bins > 0) return bins - 1;
    return edges == 0 || edges > bins ? bins : edges - 1;
  }
};

/// Reproducible sums cross ranks before they are rounded, so these three keep them as BinnedSums.
struct ToBinnedSum : PureFunctor {
  KOKKOS_FORCEINLINE_FUNCTION BinnedSum operator()(double weight) const {
    return BinnedFold<double>{}.map(weight, 0)[0];
  }
};

struct AddBinnedSums {
  KOKKOS_FORCEINLINE_FUNCTION BinnedSum operator()(BinnedSum a, const BinnedSum& b) const {
    a.merge(b);
    return a;
  }
};

struct RoundedTotal : SimpleFold<BinnedSum>, AddBinnedSums, BuiltinReducer {
  using Result = double;

  KOKKOS_FORCEINLINE_FUNCTION static double finish(const BinnedSum& sum) {
    return rounded<double>(sum);
  }

  template <class T>
  KOKKOS_FUNCTION RoundedTotal fold(RowInfo /*row*/) const {
    return *this;
  }
};

/// Adds `values` into cells at `bins`, which lie within them. Only the caller's own lazy operands
/// may need a check.
template <class Args, class Function, class Cells, class Bins, class Values, class... More>
void add_to_cells(std::string_view name, const Args& args, const Function& ufunc,
                  const Cells& cells, const Bins& bins, const Values& values, const More&... more) {
  if constexpr (!Args::template has<Option::unchecked> &&
                (has_data_check<Bins> || has_data_check<Values>)) {
    call_as<Method::at>(name, ufunc, sort_arguments(*args.exec, cells, bins, values, more...));
  } else {
    call_as<Method::at>(name, ufunc,
                        sort_arguments(*args.exec, cells, bins, values, more..., unchecked));
  }
}

/// Counts or weighs `count_bins()` bins. `make_bins()` gives each element's, and one more bin takes
/// those that have none. `Weighed` is the result's type if there are weights.
template <class Weighed, class Args>
auto tally(std::string_view name, const Args& args, const auto& count_bins, const auto& make_bins) {
  using Weights = WeightsOf<Args>;
  constexpr bool has_ranks = Args::template has<Option::ranks>;
  constexpr bool is_real = Args::template has<Option::weights> && MayBeNan<Weighed>;
  constexpr bool is_binned = is_real && Args::template has<Option::reproducible>;
  using Total = std::conditional_t<is_real, double, std::int64_t>;
  using Cell = std::conditional_t<is_binned && has_ranks, BinnedSum, Total>;
  using Result = std::conditional_t<Args::template has<Option::weights>, Weighed, std::int64_t>;

  // Each rank does all that may fail before the exchange.
  std::optional<Temporary<Cell, typename Args::Space>> cells;
  const auto result = made_on_every_rank(args, name, [&] {
    const std::int64_t length = count_bins();
    auto made = destination<Result, 1, InputAt<Args, 0>, Weights>(name, args, {length});
    const auto bins = make_bins();
    const auto all = cells.emplace(*args.exec, length + 1).vector();
    const auto& given = weights_of(args);
    if constexpr (std::same_as<Cell, BinnedSum>) {
      store(name, args, step_of<BinnedSum(double)>(name, ToBinnedSum{}, 0.), all);
      add_to_cells(name, args, vectorize(name, AddBinnedSums{}).reorderable(), all, bins,
                   step_of<BinnedSum(double)>(name, ToBinnedSum{}, given));
    } else {
      store(name, args, Total{0}, all);
      if constexpr (is_binned) {
        add_to_cells(name, args, add, all, bins, given, dtype<Total>(), reproducible);
      } else {
        add_to_cells(name, args, add, all, bins, given, dtype<Total>());
      }
    }
    return made;
  });

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the call above has made them, or thrown
  const auto totals = slice(cells->vector(), 0, {}, -1);
  if constexpr (has_ranks) {
    const auto add_up = [&](const auto& across) {
      if constexpr (is_binned) {
        call_method<Method::reduce, TypeList<>, false>({name, ""}, RoundedTotal{}, Reorderable{},
                                                       across);
      } else {
        call_as<Method::reduce>(name, add, across);
      }
    };
    add_up(sort_arguments(*args.exec, expand_dims(totals, 0), axis(0),
                          *args.template option<Option::ranks>(), out(result)));
  } else {
    store(name, args, totals, result);
  }
  return returned<Args>(result);
}

template <class Args>
consteval bool check_histogram() {
  if constexpr (check_algorithm<Method::histogram, Args>()) {
    using Weights = WeightsOf<Args>;
    // clang-format off
    KUFUNC_REQUIRE((Args::Inputs::size >= 2 && ArrayOperand<InputAt<Args, 0>>), "histogram takes x, bins, low and high, or x and a vector of edges; bincount takes x and a length.")
    KUFUNC_REQUIRE(StaticOperand<Weights> && Builtin<ValueOf<Weights>> && !Complex<ValueOf<Weights>>, "weights must be real numbers.")
    return check_ordered<InputAt<Args, 0>>();
    // clang-format on
  }
  return false;
}

/// NumPy's histogram has the type of its weights. Narrow integers would wrap, and so are widened.
template <class Args, class Weight = typename StoredElement<WeightsOf<Args>>::type>
using HistogramType = std::conditional_t<MayBeNan<Weight>, Weight, std::int64_t>;

/// The bin of each element among equal ones, as a lazy operand.
template <class X>
auto equal_bins_of(const X& x, std::int64_t bins, double low, double high) {
  using T = std::conditional_t<MayBeNan<ValueOf<X>>, ValueOf<X>, double>;
  check_bin_range(low, high);
  const double margin = low == high ? 0.5 : 0;
  const EqualBins<T> equal{{}, bins, low - margin, high + margin};
  for (std::int64_t i = 0; i < bins; ++i) {
    if (!is_less(equal.edge(i), equal.edge(i + 1))) throw_narrow_bins(bins, low, high);
  }
  return step_of<std::int64_t(T)>("histogram", equal, x);
}

/// The same between edges, which are a lazy operand.
template <class X, class Edges>
auto listed_bins_of(const X& x, const Edges& edges) {
  return step_of<std::int64_t(std::int64_t, bool)>("histogram", ListedBins{{}, edges.extent(0) - 1},
                                                   searchsorted.lazy(edges, x, side::right),
                                                   select(edges, 0, -1) == x);
}

template <class Args>
auto histogram_of_range(const Args& args) {
  const std::int64_t bins = Int64Argument(args.template input<1>()).get();
  const auto low = convert<double>(value_of(args.template input<2>()));
  const auto high = convert<double>(value_of(args.template input<3>()));
  return tally<HistogramType<Args>>(
      "histogram", args,
      [&] {
        check_bin_count("histogram", bins, 1);
        return bins;
      },
      [&] { return equal_bins_of(args.template input<0>(), bins, low, high); });
}

template <class Args>
auto histogram_of_edges(const Args& args) {
  const auto edges = lazy(args.template input<1>());
  return tally<HistogramType<Args>>(
      "histogram", args,
      [&] {
        if (!Args::template has<Option::unchecked> || edges.extent(0) == 0)
          check_bin_edges(on_host<double>("histogram", *args.exec, edges));
        return edges.extent(0) - 1;
      },
      [&] { return listed_bins_of(args.template input<0>(), edges); });
}

}  // namespace detail

/// `histogram([exec,] x, bins, low, high, options...)` and `histogram([exec,] x, edges,
/// options...)` give NumPy's counts. Each bin has its lower edge, and the last its upper one too.
template <class... Args>
auto histogram(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_histogram<Sorted>()) {
          if constexpr (Sorted::Inputs::size == 4) {
            constexpr bool has_numbers = !detail::ArrayOperand<detail::InputAt<Sorted, 1>> &&
                                         !detail::ArrayOperand<detail::InputAt<Sorted, 2>> &&
                                         !detail::ArrayOperand<detail::InputAt<Sorted, 3>>;
            static_assert(has_numbers,
                          "kufunc: histogram's bins, low and high are numbers, and not arrays; "
                          "reduce into a variable, as in ku::min(x, ku::out(low)).");
            if constexpr (has_numbers) return detail::histogram_of_range(sorted);
          } else {
            constexpr bool has_edges =
                Sorted::Inputs::size == 2 && detail::static_rank<detail::InputAt<Sorted, 1>> == 1;
            static_assert(has_edges,
                          "kufunc: histogram takes x, bins, low and high, or x and a vector of "
                          "edges; bincount takes x and a length.");
            if constexpr (has_edges) return detail::histogram_of_edges(sorted);
          }
        }
      },
      args...);
}

/// `bincount([exec,] x, length, options...)` counts each integer from 0 to `length - 1`. Unless it
/// is `unchecked`, it waits for a check that there are no others.
template <class... Args>
auto bincount(const Args&... args) {
  return detail::with_arguments(
      []<class Sorted>(const Sorted& sorted) {
        if constexpr (detail::check_histogram<Sorted>()) {
          static_assert(Sorted::Inputs::size == 2 &&
                            std::integral<detail::ValueOf<detail::InputAt<Sorted, 0>>>,
                        "kufunc: bincount takes integers and a length.");
          const std::int64_t length = detail::Int64Argument(sorted.template input<1>()).get();
          return detail::tally<double>(
              "bincount", sorted,
              [&] {
                detail::check_bin_count("bincount", length, 0);
                return length;
              },
              [&] {
                return detail::checked_below(detail::Name::of("bincount"),
                                             sorted.template input<0>(), length);
              });
        }
      },
      args...);
}

}  // namespace kufunc
