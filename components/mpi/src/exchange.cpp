#include <kufunc/backend/gpu_aware_mpi.hpp>
#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/mpi.hpp>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>
#include <vector>

#include "handshake.hpp"

// MPI only moves bytes. Partial results are combined by the call's own kernels, in an order that
// the shape and the number of ranks fix, so a user's functor runs where it always does, and every
// rank gets the same bits. With few results, each rank gathers everyone's and combines them all.
// With many, each combines one slice, and the slices are gathered.
namespace kufunc::detail {
namespace {

/// An MPI may be wrong about itself, as some are for memory from a stream-ordered allocator.
bool hands_device_memory_to_mpi(std::string_view name) {
  const char* const setting = std::getenv("KUFUNC_GPU_AWARE_MPI");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view chosen = setting == nullptr ? "" : setting;
  if (chosen.empty()) return mpi_is_gpu_aware();
  if (chosen == "0" || chosen == "1") return chosen == "1";
  throw ValueError(concat(name, ": KUFUNC_GPU_AWARE_MPI is 0 or 1, and not \"", chosen, "\""));
}

class MpiExchange final : public RankExchange {
 public:
  MpiExchange(MPI_Comm comm, std::string_view name) : comm_(comm, name) {}

  static Ranks ranks_of(MPI_Comm comm) {
    return ranks_with(
        [comm](std::string_view name) { return std::make_unique<MpiExchange>(comm, name); });
  }

  bool is_first() const override { return comm_.rank() == 0; }

  /// All memory is taken now, while a failure can still be reported.
  ArrayRef reserve_partials(RankPartials own) override {
    own_ = std::move(own);
    count_ = element_count(own_.shape);
    if (count_ > std::numeric_limits<int>::max()) {
      throw ValueError(
          concat(name(), ": a reduction across ranks has fewer than 2^31 results, not ", count_));
    }
    is_sliced_ =
        count_ > 1 && bytes(count_) > HostTuning::Reduce::max_gathered_bytes / comm_.size();
    slice_ = is_sliced_ ? ceil_div<std::int64_t>(count_, comm_.size()) : count_;
    const std::int64_t all = bytes(slice_ * comm_.size());
    const std::int64_t sent = is_sliced_ ? all : bytes(count_);
    sent_ = std::make_unique<Workspace>(own_.exec, sent);
    received_ = std::make_unique<Workspace>(own_.exec, all);
    if (!hands_device_memory_to_mpi(name()) && !runs_on_host(own_.exec)) {
      sent_on_host_.resize(static_cast<std::size_t>(sent));
      received_on_host_.resize(static_cast<std::size_t>(all));
    }
    return partials_at(sent_->data(), own_.shape);
  }

  void finish(const ArrayRef& results, DType dtype) override {
    const std::int64_t elements = shake_hands();
    if (own_.is_binned) check_binned_terms(name(), elements);
    if (elements == 0 && !own_.has_initial) {
      throw ValueError(concat(name(),
                              ": no rank has any elements, so the reduction needs "
                              "ku::initial, since there is no identity"));
    }
    if (count_ == 0) return;
    Reduction last = over_slices(is_sliced_ ? combine_by_slices() : combine_all(), 1, results);
    last.results.dtype = dtype;
    last.total_row_length = elements;
    own_.reduce(last);
  }

 private:
  void fail(const std::exception_ptr& error) override {
    if (std::exchange(is_awaited_, false)) report_failure(comm_, error);
  }

  std::string_view name() const { return comm_.caller(); }
  std::int64_t bytes(std::int64_t partials) const { return partials * own_.partial_size; }

  ArrayRef partials_at(std::byte* data, const Shape& shape) const {
    return make_array_ref(data, own_.partial_size, shape, dense_strides(shape));
  }

  std::int64_t shake_hands() {
    is_awaited_ = false;
    return handshake(comm_, own_);
  }

  /// Both ways return where they leave the Partials of all ranks together.
  std::byte* combine_all() {
    communicate(&Communicator::all_gather, slice_);
    combine_received(count_);
    return sent_->data();
  }

  std::byte* combine_by_slices() {
    communicate(&Communicator::all_to_all, count_);
    is_awaited_ = true;
    combine_received(std::min(count_ - comm_.rank() * slice_, slice_));
    shake_hands();
    communicate(&Communicator::all_gather, slice_);
    return received_->data();
  }

  /// It writes `sent_` and not the output, whose layout would affect the order and may differ
  /// between ranks.
  void combine_received(std::int64_t length) {
    if (length <= 0) return;
    Reduction reduction =
        over_slices(received_->data(), comm_.size(), partials_at(sent_->data(), {length}));
    reduction.leaves_partials = true;
    own_.reduce(reduction);
  }

  /// Runs a collective from `sent_`, whose first `partials` entries are set, to `received_`.
  void communicate(decltype(&Communicator::all_gather) collective, std::int64_t partials) {
    const std::string label = step_label(name(), "exchange");
    const Communicator::Items items{slice_, own_.partial_size};
    if (sent_on_host_.empty()) {
      fence(own_.exec, label);
      return (comm_.*collective)(sent_->data(), received_->data(), items);
    }
    const Kokkos::DefaultHostExecutionSpace host;
    transfer_bytes(label, {own_.exec, sent_->data()}, {&host, sent_on_host_.data()},
                   bytes(partials));
    (comm_.*collective)(sent_on_host_.data(), received_on_host_.data(), items);
    transfer_bytes(label, {&host, received_on_host_.data()}, {own_.exec, received_->data()},
                   as_signed(received_on_host_.size()));
  }

  /// The reduction of `slices` arrays of Partials, which follow each other at `data`.
  Reduction over_slices(std::byte* data, std::int64_t slices, const ArrayRef& results) const {
    const ArrayRef first = partials_at(data, results.shape);
    Reduction reduction;
    reduction.exec = own_.exec;
    reduction.name = name();
    reduction.values.data = first.data;
    reduction.results.data = results.data;
    reduction.value_size = own_.partial_size;
    reduction.reads_partials = reduction.is_later_pass = true;
    for (int axis = 0; axis < results.shape.rank(); ++axis) {
      reduction.rows.add_axis(results.shape[axis],
                              {first.strides[axis], 0, 0, results.strides[axis], 0},
                              fold_operand::values);
    }
    reduction.elements.add_axis(slices, {bytes(slice_), 0, 0, 0, 0}, fold_operand::values);
    reduction.rows.close();
    reduction.elements.close();
    return reduction;
  }

  Communicator comm_;
  bool is_awaited_ = true;  ///< the other ranks will wait for this one in a handshake
  RankPartials own_{};
  std::int64_t count_ = 0;
  std::int64_t slice_ = 0;  ///< how many Partials one rank sends to another
  bool is_sliced_ = false;
  std::unique_ptr<Workspace> sent_;
  std::unique_ptr<Workspace> received_;
  std::vector<std::byte> sent_on_host_;
  std::vector<std::byte> received_on_host_;
};

}  // namespace
}  // namespace kufunc::detail

kufunc::Ranks kufunc::mpi::over(MPI_Comm comm) {
  const detail::Communicator checked(comm, "mpi::over");
  return detail::MpiExchange::ranks_of(comm);
}
