#include "routine_call.hpp"
#include "routine_entries.hpp"

namespace kufunc::detail {
namespace {

/// The number of bins, and each element's in row-major order.
template <class Space>
struct Binning {
  std::int64_t count = 0;
  StridedView<std::int64_t, 1, typename Space::memory_space> bins;
};

template <class Space>
Binning<Space> bin_by_range(const RoutineCall<Space>& call) {
  const AnyOperand& x = call.inputs[0];
  Binning<Space> binning{integer_input(call.name, "the number of bins", call.inputs[1]), {}};
  check_bin_count(call.name, binning.count, 1);
  const double low = real_input(call.name, "low", call.inputs[2]);
  const double high = real_input(call.name, "high", call.inputs[3]);
  // The edges are rounded to the input's type, so that may not be widened.
  const auto bin = [&]<class T>(std::type_identity<T>) {
    binning.bins =
        eval(call.exec, equal_bins_of(call.template vector_of<T>(x), binning.count, low, high));
  };
  switch (x.dtype()) {
    case DType::float16: bin(std::type_identity<float16>{}); break;
    case DType::float32: bin(std::type_identity<float>{}); break;
    default: bin(std::type_identity<double>{});
  }
  return binning;
}

template <class Space>
Binning<Space> bin_by_edges(const RoutineCall<Space>& call) {
  const AnyOperand& x = call.inputs[0];
  const AnyOperand& edges = call.inputs[1];
  require_real(call.name, "the edges", edges);
  require_vector(call.name, "the edges", edges);
  Binning<Space> binning{edges.shape()[0] - 1, {}};
  if (!call.options.unchecked || binning.count < 0)
    check_bin_edges(doubles_on_host(call.executor, edges));
  with_ordered_type(result_type(x.dtype(), edges.dtype()), [&]<class T>(std::type_identity<T>) {
    binning.bins = eval(call.exec, listed_bins_of(call.template vector_of<T>(x),
                                                  lazy(call.template vector_of<T>(edges))));
  });
  return binning;
}

/// `weighed` is the result's dtype if there are weights.
template <class Space>
void give_tally(RoutineCall<Space>& call, const Binning<Space>& binning, DType weighed) {
  const auto give_as = [&]<class Total>(std::type_identity<Total>, DType dtype,
                                        const auto&... weighing) {
    const auto add_up = [&](const auto&... more) {
      const auto totals = tally<Total>(
          call.name, sort_arguments(call.exec, binning.bins, weighing..., more...),
          [&] { return binning.count; }, [&] { return binning.bins; });
      call.give(totals, {binning.count}, dtype);
    };
    with_given(add_up, option_if(call.options.reproducible, reproducible), call.options.over);
  };
  const auto& given = call.options.weights;
  if (!given) return give_as(std::type_identity<std::int64_t>{}, DType::int64);

  const auto weigh = [&]<class Total>(std::type_identity<Total> type) {
    const auto each = call.on_every_rank([&] {
      require_real(call.name, "the weights", *given);
      return call.template vector_of<Total>(
          broadcast_to(call.local(*given, dtype_of<Total>), call.inputs[0].shape()));
    });
    give_as(type, weighed, weights(each));
  };
  if (weighed == DType::int64) return weigh(std::type_identity<std::int64_t>{});
  weigh(std::type_identity<double>{});
}

struct HistogramBody {
  void operator()(auto& call) const {
    const auto binning = call.on_every_rank([&] {
      require_real(call.name, "the input", call.inputs[0]);
      if (call.inputs.size() == 3)
        throw TypeError("histogram: takes (x, edges) or (x, bins, low, high), not 3 inputs");
      return call.inputs.size() == 2 ? bin_by_edges(call) : bin_by_range(call);
    });
    const DType own = call.options.weights.value_or(1).dtype();
    give_tally(call, binning, kind_of(own) == Kind::real ? own : DType::int64);
  }
};

struct BincountBody {
  template <class Space>
  void operator()(RoutineCall<Space>& call) const {
    const auto binning = call.on_every_rank([&] {
      const AnyOperand& x = call.inputs[0];
      if (x.dtype() != DType::bool_) require_integers(call.name, "the input", x);
      const std::int64_t length = integer_input(call.name, "the length", call.inputs[1]);
      check_bin_count(call.name, length, 0);
      return Binning<Space>{length, call.indices_below(x, length)};
    });
    give_tally(call, binning, DType::float64);
  }
};

}  // namespace

void add_histogram_routines(std::vector<RegistryEntry>& entries) {
  constexpr Abilities adds{.is_reorderable = true, .is_summation = true};
  entries.insert(
      entries.end(),
      {{"bincount", "(x, length)", {Method::histogram, 2, 2, 1, run_routine<BincountBody>, adds}},
       {"histogram",
        "(x, edges) or (x, bins, low, high)",
        {Method::histogram, 2, 4, 1, run_routine<HistogramBody>, adds}}});
}

}  // namespace kufunc::detail
