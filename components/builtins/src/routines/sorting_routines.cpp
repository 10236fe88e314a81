#include "routine_call.hpp"
#include "routine_entries.hpp"

namespace kufunc::detail {
namespace {

template <bool GivesOrder>
struct SortBody {
  void operator()(auto& call) const {
    const AnyOperand& x = call.inputs[0];
    require_real(call.name, "the input", x);
    const std::int64_t axis = requested_axis(call, -1);
    const RowSplit split(call.name, x.shape(), {axis});
    with_ordered_type(x.dtype(), [&]<class T>(std::type_identity<T>) {
      const auto sort_with = [&](const auto&... options) {
        const auto rows = call.template rows_of<T>(x, split);
        const AnyView sorted(
            sort_along_axis<GivesOrder>(call.name, sort_arguments(call.exec, rows, options...)));
        call.give_rows(sorted, split.kept, axis, GivesOrder ? DType::int64 : x.dtype());
      };
      with_given(sort_with, option_if(call.options.descending, descending));
    });
  }
};

struct UniqueBody {
  void operator()(auto& call) const {
    const AnyOperand& x = call.inputs[0];
    require_real(call.name, "the input", x);
    with_ordered_type(x.dtype(), [&]<class T>(std::type_identity<T>) {
      const auto found = kufunc::unique(call.exec, call.template vector_of<T>(x));
      call.give(std::get<0>(found), shape_of(std::get<0>(found)), x.dtype());
      call.give(std::get<1>(found));
    });
  }
};

/// The inputs of `searchsorted` or `interp` as matrices, with a row for each table of the stack.
template <class Space>
class LookupRows {
 public:
  /// Input `values` is what is looked up, and the others are tables.
  LookupRows(RoutineCall<Space>& call, std::size_t values) : call_(call), values_(values) {
    const auto& axes = call.options.axes;
    if (axes) check_lookup_axes(call.name, *axes, call.inputs.size());
    is_stack_ = axes.has_value();
    for (std::size_t i = 0; i < call.inputs.size(); ++i)
      is_stack_ = is_stack_ || (i != values && call.inputs[i].shape().rank() != 1);
    for (std::size_t i = 0; is_stack_ && i < call.inputs.size(); ++i)
      stack_ = broadcast_shapes(stack_,
                                RowLayout(call.name, call.inputs[i].shape(), {axis_for(i)}).kept);
  }

  template <class T>
  auto input(std::size_t i) const {
    const auto array = call_.local(call_.inputs[i], dtype_of<T>);
    if (!is_stack_) return reshape(call_.exec, array, Shape{1, array.size()}).template as<T, 2>();
    Shape shape = stack_;
    shape.push_back(array.extent(axis_for(i)));
    return call_.template rows_of<T>(moveaxis(array, axis_for(i), -1),
                                     RowSplit(call_.name, shape, {-1}));
  }

  void give(const RoutineCall<Space>::Array& rows) const {
    if (!is_stack_) return call_.give(rows, call_.inputs[values_].shape(), rows.dtype());
    call_.give_rows(rows, stack_, axis_for(call_.inputs.size()), rows.dtype());
  }

 private:
  std::int64_t axis_for(std::size_t operand) const {
    const auto& axes = call_.options.axes;
    return axes ? (*axes)[operand][0] : -1;
  }

  RoutineCall<Space>& call_;
  std::size_t values_;
  bool is_stack_;
  Shape stack_;
};

struct SearchBody {
  void operator()(auto& call) const {
    require_real(call.name, "the table", call.inputs[0]);
    require_real(call.name, "the values", call.inputs[1]);
    const LookupRows rows(call, 1);
    const DType common = result_type(call.inputs[0].dtype(), call.inputs[1].dtype());
    with_ordered_type(common, [&]<class T>(std::type_identity<T>) {
      const auto search = [&](const auto&... options) {
        rows.give(searchsorted(call.exec, rows.template input<T>(0), rows.template input<T>(1),
                               options...));
      };
      with_given(search, option_if(call.options.side_right, side::right));
    });
  }
};

struct InterpolationBody {
  void operator()(auto& call) const {
    require_real(call.name, "x", call.inputs[0]);
    require_real(call.name, "xp", call.inputs[1]);
    const LookupRows rows(call, 0);
    with_double_type(call.inputs[2].dtype(), [&]<class T>(std::type_identity<T>) {
      rows.give(interp(call.exec, rows.template input<double>(0), rows.template input<double>(1),
                       rows.template input<T>(2)));
    });
  }
};

}  // namespace

void add_sorting_routines(std::vector<RegistryEntry>& entries) {
  entries.insert(
      entries.end(),
      {{"argsort", "(x)", {Method::sort, 1, 1, 1, run_routine<SortBody<true>>}},
       {"interp", "(x, xp, fp)", {Method::interpolate, 3, 3, 1, run_routine<InterpolationBody>}},
       {"searchsorted", "(table, x)", {Method::search, 2, 2, 1, run_routine<SearchBody>}},
       {"sort", "(x)", {Method::sort, 1, 1, 1, run_routine<SortBody<false>>}},
       {"unique", "(x)", {Method::whole, 1, 1, 2, run_routine<UniqueBody>}}});
}

}  // namespace kufunc::detail
