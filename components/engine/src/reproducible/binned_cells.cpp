#include <kufunc/backend/label.hpp>
#include <kufunc/backend/launch_kernel.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/engine/layout/any_data.hpp>
#include <kufunc/engine/map/copy_elements.hpp>
#include <kufunc/engine/reproducible/binned_cells.hpp>
#include <kufunc/engine/reproducible/binned_fold.hpp>
#include <kufunc/engine/reproducible/buckets.hpp>

namespace kufunc::detail {
namespace {

std::int64_t cell_size(DType dtype) {
  return std::int64_t{sizeof(BinnedSum)} * (kind_of(dtype) == Kind::complex ? 2 : 1);
}

template <class F>
struct RoundCells {
  Indexer<2> indexer;  ///< of the target and the cells
  AnyData target;
  const std::byte* cells;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    const auto& cell = *reinterpret_cast<const F::Accumulator*>(cells + indexer.offset(1, i));
    if (cell[0].state == 0) return;
    const F fold;
    const std::int64_t offset = indexer.offset(0, i);
    const auto own = read<typename F::Element>(target, offset);
    write(target, offset, fold.finish(fold(cell, fold.map(own, 0))));
  }
};

}  // namespace

bool BinnedCells::suit(Executor exec, std::int64_t cells, std::int64_t updates) {
  return !runs_on_host(exec) || cells <= 1 << bucket_bits ||
         updates >= HostTuning::Reproducible::min_updates_per_cell * cells;
}

BinnedCells::BinnedCells(Executor exec, std::string_view name, const ArrayRef& target, DType stored,
                         DType dtype)
    : exec_(exec),
      name_(name),
      target_(target),
      stored_(stored),
      dtype_(dtype),
      storage_(exec, element_count(target.shape) * cell_size(dtype)),
      cells_(dense_like(target, cell_size(dtype), storage_.data())) {
  // A device starts its cells once it knows their states, which saves a pass over them.
  if (!runs_on_host(exec)) return;
  fill_with_zeros(exec, name, reinterpret_cast<std::int64_t*>(storage_.data()),
                  cells_.span() / std::int64_t{sizeof(std::int64_t)});
}

void BinnedCells::add_to_target() const {
  Indexer<2> indexer;
  for (int axis = 0; axis < target_.shape.rank(); ++axis)
    indexer.add_axis(target_.shape[axis], {target_.strides[axis], cells_.strides[axis]}, 0);
  indexer.close();
  with_instance(exec_, [&]<class Space>(const Space& instance) {
    const Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>> all(instance, 0,
                                                                          indexer.size());
    visit_binned_fold(dtype_, [&]<class F>(F /*fold*/) {
      launch_kernel(kernel_label(name_, "round"), all,
                    RoundCells<F>{indexer, {target_.data, stored_}, cells_.data});
    });
  });
}

}  // namespace kufunc::detail
