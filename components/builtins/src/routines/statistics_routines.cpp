#include <tuple>

#include "routine_call.hpp"
#include "routine_entries.hpp"

namespace kufunc::detail {
namespace {

const Shape& reduced_shape(const RoutineRequest& request, const RowSplit& split) {
  return request.options.keepdims ? split.kept_dims : split.kept;
}

/// One mask stands for both `where` and `skip_nan`.
template <class Space, class Rows>
auto selection_of(const RoutineCall<Space>& call, const Rows& rows, const RowSplit& split) {
  const AnyOperand given = call.options.where.value_or(true);
  require_bools(call.name, "the mask", given);
  auto mask = call.template rows_of<bool>(given, split);
  if constexpr (MayBeNan<ValueOf<Rows>>) {
    if (call.options.skip_nan) mask = eval(call.exec, !isnan.lazy(rows) && mask);
  }
  return mask;
}

DType part_dtype(DType dtype) {
  if (dtype == DType::complex64) return DType::float32;
  return dtype == DType::complex128 ? DType::float64 : dtype;
}

enum class Moment : std::uint8_t { mean, variance, deviation };

template <Moment moment>
struct MomentBody {
  void operator()(auto& call) const {
    with_double_type(call.inputs[0].dtype(), [&]<class T>(std::type_identity<T>) { run<T>(call); });
  }

  template <class T>
  static void run(auto& call) {
    const Options& options = call.options;
    const AnyOperand& x = call.inputs[0];
    const AnyOperand given = options.weights.value_or(1);
    const auto prepared = call.on_every_rank([&] {
      require_real(call.name, "the weights", given);
      const RowSplit split = reduced_rows(call, broadcast_shapes(x.shape(), given.shape()));
      const auto rows = call.template rows_of<T>(x, split);
      return std::tuple{reduced_shape(call, split), rows,
                        call.template rows_of<double>(given, split),
                        selection_of(call, rows, split)};
    });
    const DType dtype = inexact_dtype(joint_dtype(x, given));
    const auto reduce = [&](const auto&... more) {
      const auto& [shape, rows, each, mask] = prepared;
      if constexpr (moment == Moment::mean) {
        call.give(mean(call.exec, rows, axis(1), weights(each), where(mask), more...), shape,
                  dtype);
      } else {
        const double lost = options.ddof.value_or(0);
        const auto spread =
            var(call.exec, rows, axis(1), weights(each), where(mask), ddof(lost), more...);
        // NumPy's nanvar gives NaN for too few elements, where var may give an infinity.
        if (options.skip_nan && lost > 0) {
          const auto total = sum(call.exec, each, axis(1), where(mask), more...);
          into(call.exec, spread) = where(lazy(total) > lost, spread, not_a_number<double>());
        }
        if constexpr (moment == Moment::deviation) into(call.exec, spread) = sqrt.lazy(spread);
        call.give(spread, shape, part_dtype(dtype));
      }
    };
    with_given(reduce, option_if(options.reproducible, reproducible), options.over);
  }
};

template <bool Largest>
struct ExtremeBody {
  void operator()(auto& call) const {
    const AnyOperand& x = call.inputs[0];
    const RowSplit split = reduced_rows(call, x.shape());
    if (split.length == 0 && !call.options.where && !call.options.skip_nan)
      throw ValueError(concat(call.name, ": an empty row has no extreme"));
    const auto find = [&]<class T>(std::type_identity<T>) {
      const auto rows = call.template rows_of<T>(x, split);
      const auto mask = selection_of(call, rows, split);
      const auto found = Largest ? argmax(call.exec, rows, axis(1), where(mask))
                                 : argmin(call.exec, rows, axis(1), where(mask));
      call.give(found, reduced_shape(call, split), DType::int64);
    };
    if (kind_of(x.dtype()) == Kind::complex) return find(std::type_identity<Complex128>{});
    with_ordered_type(x.dtype(), find);
  }
};

struct CountBody {
  void operator()(auto& call) const {
    const auto prepared = call.on_every_rank([&] {
      const RowSplit split = reduced_rows(call, call.inputs[0].shape());
      const auto flags = call.template rows_of<bool>(call.inputs[0], split);
      std::remove_const_t<decltype(flags)> mask;
      if (call.options.skip_nan) {
        with_double_type(call.inputs[0].dtype(), [&]<class T>(std::type_identity<T>) {
          mask = selection_of(call, call.template rows_of<T>(call.inputs[0], split), split);
        });
      } else {
        mask = selection_of(call, flags, split);
      }
      return std::pair(reduced_shape(call, split), lazy(flags) && mask);
    });
    const auto count_with = [&](const auto&... more) {
      call.give(sum(call.exec, prepared.second, axis(1), more...), prepared.first, DType::int64);
    };
    with_given(count_with, call.options.over);
  }
};

/// It is `median` with one input, and `quantile` with two.
struct QuantileBody {
  void operator()(auto& call) const {
    const AnyOperand& x = call.inputs[0];
    require_real(call.name, "the input", x);
    const RowSplit split = reduced_rows(call, x.shape());
    const auto rows = call.template rows_of<double>(x, split);
    const auto mask = selection_of(call, rows, split);
    if (call.inputs.size() == 1)
      return call.give(median(call.exec, rows, axis(1), where(mask)), reduced_shape(call, split),
                       inexact_dtype(x.dtype()));

    const AnyOperand& q = call.inputs[1];
    require_real(call.name, "q", q);
    if (q.shape().rank() > 0) require_vector(call.name, "q", q);
    Shape shape = q.shape();
    for (const std::int64_t extent : reduced_shape(call, split)) shape.push_back(extent);
    const std::vector<double> fractions = doubles_on_host(call.executor, q);
    call.give(quantile(call.exec, rows, fractions, axis(1), where(mask)), shape,
              inexact_dtype(joint_dtype(x, q)));
  }
};

}  // namespace

void add_statistics_routines(std::vector<RegistryEntry>& entries) {
  constexpr Abilities adds{.is_reorderable = true, .is_summation = true, .is_reducer = true};
  constexpr Abilities finds{.is_reorderable = true, .is_reducer = true, .gives_indices = true};
  constexpr OptionSet spread{Option::weights, Option::ddof};
  entries.insert(
      entries.end(),
      {{"argmax", "(x)", {Method::reduce, 1, 1, 1, run_routine<ExtremeBody<true>>, finds}},
       {"argmin", "(x)", {Method::reduce, 1, 1, 1, run_routine<ExtremeBody<false>>, finds}},
       {"count_nonzero", "(x)", {Method::reduce, 1, 1, 1, run_routine<CountBody>, adds}},
       {"mean",
        "(x)",
        {Method::reduce, 1, 1, 1, run_routine<MomentBody<Moment::mean>>, adds, {Option::weights}}},
       {"median", "(x)", {Method::quantile, 1, 1, 1, run_routine<QuantileBody>}},
       {"quantile", "(x, q)", {Method::quantile, 2, 2, 1, run_routine<QuantileBody>}},
       {"stddev",
        "(x)",
        {Method::reduce, 1, 1, 1, run_routine<MomentBody<Moment::deviation>>, adds, spread}},
       {"var",
        "(x)",
        {Method::reduce, 1, 1, 1, run_routine<MomentBody<Moment::variance>>, adds, spread}}});
}

}  // namespace kufunc::detail
