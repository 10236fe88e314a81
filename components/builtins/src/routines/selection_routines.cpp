#include <kufunc/core/word.hpp>

#include <memory>

#include "routine_call.hpp"
#include "routine_entries.hpp"

namespace kufunc::detail {
namespace {

/// The positions are known to lie within the axis.
template <class Space, class Positions>
auto taken_from(const RoutineCall<Space>& call, const AnyOperand& operand,
                const Positions& positions, int axis) {
  using Array = RoutineCall<Space>::Array;
  const auto in_three_axes = [&](const Array& x) {
    Shape three{1, x.extent(axis), 1};
    for (int other = 0; other < x.rank(); ++other) {
      if (other != axis) three[other < axis ? 0 : 2] *= x.extent(other);
    }
    return reshape(call.exec, x, three);
  };
  Shape shape = operand.shape();
  shape[axis] = as_signed(positions.size());
  Array result = call.allocate(operand.dtype(), shape);
  const Array source = in_three_axes(call.local(operand, operand.dtype()));
  // A gather only moves elements, so it needs one kernel for each size.
  with_word_of_size<Complex128>(
      size_of(operand.dtype()), [&]<class Bits>(std::type_identity<Bits>) {
        const auto as_bits = [](const Array& x) {
          return Array(x.data(), dtype_of<Bits>, x.shape(), x.strides()).template as<Bits, 3>();
        };
        copy(call.exec, gathered(call.name, as_bits(source), positions, 1),
             out(as_bits(in_three_axes(result))));
      });
  return result;
}

template <class Space>
auto positions_of(const RoutineCall<Space>& call, const AnyOperand& x) {
  return StridedView(flatnonzero(call.exec, call.template vector_of<bool>(x)));
}

/// Gives the index along each axis of `within`, as an array of the given shape.
template <class Space, class Flat>
void give_indices(RoutineCall<Space>& call, const Flat& flat, const Shape& within,
                  const Shape& shape) {
  const Strides strides = dense_strides(within);
  for (int axis = 0; axis < within.rank(); ++axis)
    call.give(eval(call.exec, floor_divide.lazy(flat, strides[axis]) % within[axis]), shape,
              DType::int64);
}

struct CompressBody {
  void operator()(auto& call) const {
    const AnyOperand& keep = call.inputs[0];
    require_bools(call.name, "the mask", keep);
    require_vector(call.name, "the mask", keep);
    const auto positions = positions_of(call, keep);
    for (std::size_t i = 1; i < call.inputs.size(); ++i) {
      const int axis = check_selected_axis(call.name, i, call.inputs[i].shape(),
                                           requested_axis(call, 0), keep.shape()[0]);
      call.give(taken_from(call, call.inputs[i], positions, axis));
    }
  }
};

struct FlatNonzeroBody {
  void operator()(auto& call) const { call.give(positions_of(call, call.inputs[0])); }
};

struct NonzeroBody {
  void operator()(auto& call) const {
    const Shape& within = call.inputs[0].shape();
    if (within.rank() == 0) throw ShapeError("nonzero: the input needs at least one axis");
    const auto flat = positions_of(call, call.inputs[0]);
    give_indices(call, flat, within, flat.shape());
  }
};

struct UnravelBody {
  void operator()(auto& call) const {
    require_integers(call.name, "the numbers", call.inputs[0]);
    Shape within;
    for (const AnyOperand& extent : call.inputs.subspan(1))
      within.push_back(integer_input(call.name, "an extent", extent));
    check_shape(call.name, within);
    const auto flat = call.indices_below(call.inputs[0], element_count(within));
    give_indices(call, flat, within, call.inputs[0].shape());
  }
};

struct PermuteBody {
  template <class Space>
  void operator()(RoutineCall<Space>& call) const {
    const AnyOperand& order = call.inputs[0];
    require_integers(call.name, "the order", order);
    require_vector(call.name, "the order", order);
    const auto arrays = call.inputs.subspan(1);
    std::vector<ArrayRef> written;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      check_selected_axis(call.name, i + 1, arrays[i].shape(), 0, order.shape()[0]);
      require_writable(call.name, arrays[i], arrays[i].shape());
      written.push_back(contents_of(arrays[i]).array);
    }
    check_distinct(call.name, written);
    const auto positions = call.indices_below(order, order.shape()[0]);
    if (!call.options.unchecked) check_permutation(call.exec, positions);

    std::vector<typename RoutineCall<Space>::Array> moved;
    for (const AnyOperand& array : arrays) moved.push_back(taken_from(call, array, positions, 0));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      copy_operand(call.executor, moved[i], arrays[i]);
      call.give(moved[i]);
    }
  }
};

template <class T>
using PutLoop = T(T, T);

/// `put` is the `at` of a ufunc that gives its second input.
template <class Space>
const RegistryEntry& put_entry() {
  using Listed = ForEach<PutLoop, BitTypes, InexactTypes>;
  using Loops = decltype(listed_loops<TakeUpdate>(Listed{}));
  static const RegistryEntry entry = [] {
    RegistryEntry made("put", Loops::table(), std::make_shared<const TakeUpdate>());
    made.methods = method_loops<Space, TakeUpdate, false, Method::at>("put", Listed{});
    return made;
  }();
  return entry;
}

struct PutBody {
  template <class Space>
  void operator()(RoutineCall<Space>& call) const {
    call_entry(put_entry<KernelSpace<Space>>(), Method::at, call.executor, call.inputs,
               call.options, {});
    call.give(call.local(call.inputs[0], call.inputs[0].dtype()));
  }
};

}  // namespace

void add_selection_routines(std::vector<RegistryEntry>& entries) {
  entries.insert(entries.end(),
                 {{"compress",
                   "(keep, arrays...)",
                   {Method::compress, 2, max_operands, 0, run_routine<CompressBody>}},
                  {"flatnonzero", "(x)", {Method::whole, 1, 1, 1, run_routine<FlatNonzeroBody>}},
                  {"nonzero", "(x)", {Method::whole, 1, 1, 0, run_routine<NonzeroBody>}},
                  {"permute",
                   "(order, arrays...)",
                   {Method::whole, 2, max_operands, 0, run_routine<PermuteBody>}},
                  {"put",
                   "(target, indices..., values)",
                   {Method::at, 3, 2 + max_rank, 1, run_routine<PutBody>}},
                  {"unravel_index",
                   "(flat, extents...)",
                   {Method::whole, 2, 1 + max_rank, 0, run_routine<UnravelBody>}}});
}

}  // namespace kufunc::detail
