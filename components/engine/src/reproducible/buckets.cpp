#include <kufunc/engine/reproducible/binned_fold.hpp>
#include <kufunc/engine/reproducible/buckets.hpp>

#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <utility>

namespace kufunc::detail {
namespace {

/// Whether bins would hold both summands exactly, so that one IEEE addition gives the same bits.
/// They reach at least 99 bits below the larger summand, and the smaller has 53.
bool adds_as_in_bins(double a, double b) {
  const double smaller = std::min(std::abs(a), std::abs(b));
  const double larger = std::max(std::abs(a), std::abs(b));
  return std::isfinite(a + b) && (smaller == 0 || smaller * 0x1p46 >= larger);
}

template <Complex T>
bool adds_as_in_bins(const T& a, const T& b) {
  return adds_as_in_bins(a.real(), b.real()) && adds_as_in_bins(a.imag(), b.imag());
}

/// How many updates name a cell.
enum class Hits : std::uint8_t { none, one, several };

}  // namespace

Buckets::Buckets(const Scatter& scatter, std::int64_t update_size)
    : scatter_(scatter),
      buckets_(ceil_div<std::int64_t>(scatter.cell_count, 1 << bucket_bits)),
      // Beyond one set, there are no more counters than updates.
      shares_(std::clamp<std::int64_t>(scatter.indexer.size() / buckets_, 1,
                                       available_threads(scatter.exec))),
      counters_(static_cast<std::size_t>(shares_ * buckets_)),
      sorted_(scatter.exec, scatter.indexer.size() * update_size) {}

void Buckets::for_each_share(std::string_view step,
                             const std::function<void(ElementRange, std::int64_t*)>& visit) {
  const std::int64_t updates = scatter_.indexer.size();
  share_on_host(scatter_.exec, scatter_.name, {step, shares_, updates / shares_},
                [&](std::int64_t first, std::int64_t last, std::byte* /*scratch*/) {
                  for (std::int64_t i = first; i < last; ++i) {
                    visit({share_start(updates, shares_, i), share_start(updates, shares_, i + 1)},
                          counters_.data() + i * buckets_);
                  }
                });
}

void Buckets::counts_to_offsets() {
  std::int64_t offset = 0;
  for (std::int64_t bucket = 0; bucket < buckets_; ++bucket) {
    for (std::int64_t i = 0; i < shares_; ++i)
      offset += std::exchange(*(counters_.data() + i * buckets_ + bucket), offset);
  }
}

template <class F>
void Buckets::add_buckets(std::int64_t first, std::int64_t last, std::byte* scratch) const {
  using Element = F::Element;
  const F fold;
  const auto* const sorted = reinterpret_cast<const SortedUpdate<Element>*>(sorted_.data());
  // The last share's counters have arrived at the ends of the buckets.
  const std::int64_t* const ends = counters_.data() + (shares_ - 1) * buckets_;
  const AnyData target{scatter_.cells, scatter_.cell_dtype};
  auto* const sums = reinterpret_cast<F::Accumulator*>(scratch);
  std::uninitialized_value_construct_n(sums, 1 << bucket_bits);
  std::array<Hits, 1 << bucket_bits> hits{};

  for (std::int64_t bucket = first; bucket < last; ++bucket) {
    const std::span updates(sorted + (bucket == 0 ? 0 : ends[bucket - 1]), sorted + ends[bucket]);
    const auto offset_of = [&](std::uint32_t cell) {
      return ((bucket << bucket_bits) + cell) * size_of(target.dtype);
    };
    for (const auto& [value, cell] : updates) {
      __builtin_prefetch(target.data + offset_of(cell), 1);
      hits[cell] = hits[cell] == Hits::none ? Hits::one : Hits::several;
    }
    // In a sparse scatter most cells have one update, which seldom needs bins.
    for (const auto& [value, cell] : updates) {
      const auto old = read<Element>(target, offset_of(cell));
      if (hits[cell] == Hits::one && adds_as_in_bins(old, value)) {
        write<Element>(target, offset_of(cell), old + value);
        hits[cell] = Hits::none;
      } else if (sums[cell][0].state != 0) {
        fold.accumulate(sums[cell], value, 0);
      } else {
        sums[cell] = fold.map(value, 0);
      }
    }
    for (const auto& [value, cell] : updates) {
      if (std::exchange(hits[cell], Hits::none) == Hits::none) continue;
      fold.accumulate(sums[cell], read<Element>(target, offset_of(cell)), 0);
      write(target, offset_of(cell), fold.finish(std::exchange(sums[cell], {})));
    }
  }
}

void Buckets::add_to_target(DType dtype) const {
  visit_binned_fold(dtype, [&]<class F>(F /*fold*/) {
    share_on_host(scatter_.exec, scatter_.name,
                  {"round", buckets_, scatter_.indexer.size() / buckets_,
                   sizeof(typename F::Accumulator) << bucket_bits},
                  std::bind_front(&Buckets::add_buckets<F>, this));
  });
}

}  // namespace kufunc::detail
