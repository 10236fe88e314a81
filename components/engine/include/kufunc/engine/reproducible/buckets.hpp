#pragma once

#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/map/host/share.hpp>
#include <kufunc/engine/reduce/reduction.hpp>
#include <kufunc/engine/scatter/update_readers.hpp>

#include <vector>

// A host's reproducible scatter into a target that is large for its updates, where a sum for every
// cell would cost more than the updates do. These are sorted into buckets of neighbouring cells,
// and then one thread adds up each bucket in its cache.
namespace kufunc::detail {

inline constexpr int bucket_bits = HostTuning::Reproducible::bucket_bits;

template <class T>
struct alignas(std::max<std::size_t>(alignof(T), 8)) SortedUpdate {
  T value;
  std::uint32_t cell;  ///< on a host, within its bucket
};

class Buckets {
 public:
  Buckets(const Scatter& scatter, std::int64_t update_size);

  /// Gives each thread a share of the updates, the same in every call, and a counter for each
  /// bucket.
  void for_each_share(std::string_view step,
                      const std::function<void(ElementRange, std::int64_t* counters)>& visit);

  /// Turns the counts into the offsets where each thread's updates of each bucket begin.
  void counts_to_offsets();

  std::byte* sorted() const { return sorted_.data(); }

  /// Adds the sorted updates, whose type is `dtype`.
  void add_to_target(DType dtype) const;

 private:
  template <class F>
  void add_buckets(std::int64_t first, std::int64_t last, std::byte* scratch) const;

  const Scatter& scatter_;
  std::int64_t buckets_;
  std::int64_t shares_;
  std::vector<std::int64_t> counters_;
  Workspace sorted_;
};

template <class T, class Stored>
void scatter_through_buckets(const Scatter& scatter) {
  const UpdateReader<T, Stored> reader(scatter);
  Buckets buckets(scatter, sizeof(SortedUpdate<T>));
  buckets.for_each_share("count", [&](ElementRange range, std::int64_t* counts) {
    reader.for_each(range.begin, range.end, /*cell_size=*/0,
                    [=](std::int64_t cell, const T& /*value*/) { ++counts[cell >> bucket_bits]; });
  });
  buckets.counts_to_offsets();
  auto* const sorted = reinterpret_cast<SortedUpdate<T>*>(buckets.sorted());
  buckets.for_each_share("sort", [&](ElementRange range, std::int64_t* offsets) {
    reader.for_each(range.begin, range.end, /*cell_size=*/0,
                    [=](std::int64_t cell, const T& value) {
                      sorted[offsets[cell >> bucket_bits]++] = {
                          value, static_cast<std::uint32_t>(cell) % (1U << bucket_bits)};
                    });
  });
  buckets.add_to_target(dtype_of<T>);
}

}  // namespace kufunc::detail
