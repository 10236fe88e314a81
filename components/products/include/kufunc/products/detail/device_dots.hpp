#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/map_schedule.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/map/device/team.hpp>
#include <kufunc/engine/slices/group_kernel.hpp>
#include <kufunc/products/detail/block_sums.hpp>
#include <kufunc/products/detail/product.hpp>

// Each element of C is a dot product on a few vector lanes. If there are too few to fill the
// device, each is cut into parts, whose sums a second kernel adds in a fixed order.
namespace kufunc::detail {

/// A lane adds its products in batches, and so this many in one chain of batches.
inline constexpr int lane_block_length = DeviceTuning::Products::load_batch * max_chain_length;

/// The lanes that add the parts of one dot.
inline constexpr int part_lanes = DeviceTuning::warp_size;

/// Each dot is cut into `parts`, and each part is shared among `lanes`.
struct DotSplit {
  int lanes;
  std::int64_t parts;
  std::int64_t part_length;

  bool needs_cascade() const {
    return part_length > std::int64_t{lane_block_length} * lanes ||
           parts > std::int64_t{max_chain_length} * part_lanes;
  }
};

DotSplit split_dots(const Plan& plan, const Product& product);

/// A cascade takes registers, so dots that need none have a kernel without it.
template <class T, bool Cascades>
class DeviceDots {
  using Sum = ProductSum<T>;
  static constexpr int width = packet_bytes / sizeof(T);

 public:
  template <class Space>
  static void launch(const Space& exec, std::string_view name, const Plan& plan,
                     const Product& product, const DotSplit& split) {
    const std::int64_t dots = element_count(plan.extents);
    const Workspace workspace(&exec,
                              split.parts > 1 ? dots * split.parts * as_signed(sizeof(Sum)) : 0);
    DeviceDots kernel(plan, product, split, reinterpret_cast<Sum*>(workspace.data()));
    kernel.launch_pass(exec, kernel_label(name, "dots"), dots * split.parts, split.lanes);
    if (split.parts == 1) return;
    kernel.adds_parts_ = true;
    kernel.launch_pass(exec, kernel_label(name, "parts"), dots, part_lanes);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto part =
        static_cast<std::uint32_t>(team.league_rank() * team.team_size() + team.team_rank());
    if (part >= tasks_) return;
    const std::uint32_t dot = dots_.split(part);
    const auto data = locator_(dot);

    Sum total{};
    Kokkos::parallel_reduce(
        Kokkos::ThreadVectorRange(team, lanes_),
        [&](int lane, Sum& sum) {
          sum += adds_parts_ ? add_parts(dot, lane)
                             : add_products(reinterpret_cast<const T*>(data[0]),
                                            reinterpret_cast<const T*>(data[1]), part, lane);
        },
        total);
    Kokkos::single(Kokkos::PerThread(team), [&] {
      if (adds_parts_ || parts_ == 1) {
        *reinterpret_cast<T*>(data[2]) = convert<T>(total);
      } else {
        partial_sums_[dot * parts_ + part] = total;
      }
    });
  }

 private:
  DeviceDots(const Plan& plan, const Product& product, const DotSplit& split, Sum* partial_sums)
      : locator_(plan),
        dots_(element_count(plan.extents)),
        depth_(product.depth),
        a_step_(product.a.column),
        b_step_(product.b.row),
        part_length_(split.part_length),
        partial_sums_(partial_sums),
        parts_(static_cast<std::uint32_t>(split.parts)),
        conjugates_(product.conjugates_a) {}

  template <class Space>
  void launch_pass(const Space& exec, const std::string& label, std::int64_t tasks, int lanes) {
    tasks_ = static_cast<std::uint32_t>(tasks);
    lanes_ = lanes;
    const int threads = RunsOnHost<Space> ? 1 : team_threads / lanes;
    const auto teams = static_cast<int>(ceil_div<std::int64_t>(tasks, threads));
    launch_kernel(label,
                  Kokkos::TeamPolicy<Space, RegistersForTeams<DeviceTuning::Products::dot_teams>>(
                      exec, teams, threads, lanes),
                  *this);
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum add_products(const T* a, const T* b, std::uint32_t part,
                                               int lane) const {
    const std::int64_t start = part * part_length_;
    const auto length = static_cast<int>(Kokkos::min(part_length_, depth_ - start));
    a += start * a_step_;
    b += start * b_step_;
    const bool are_aligned =
        (reinterpret_cast<std::uintptr_t>(a) | reinterpret_cast<std::uintptr_t>(b)) %
            packet_bytes ==
        0;
    const bool are_packed = a_step_ == 1 && b_step_ == 1 && are_aligned;

    return add_blocks(length, lane_block_length, [&](int begin, int end) {
      const int packed_end = (are_packed ? end : begin) / width;
      return add_packets<width>(a, 1, b, 1, begin / width + lane, packed_end) +
             add_packets<1>(a, a_step_, b, b_step_, packed_end * width + lane, end);
    });
  }

  template <class BlockSum>
  KOKKOS_FORCEINLINE_FUNCTION Sum add_blocks(int length, [[maybe_unused]] int per_lane,
                                             const BlockSum& block_sum) const {
    if constexpr (Cascades) {
      return cascade_sum(length, per_lane * lanes_, block_sum);
    } else {
      return block_sum(0, length);
    }
  }

  /// A lane loads a whole batch before it multiplies, so that the loads are in flight together.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION Sum add_packets(const T* a, std::int64_t a_step, const T* b,
                                              std::int64_t b_step, int first, int end) const {
    using Elements = Packet<T, Width>;
    constexpr int batch = (sizeof(Elements) <= 4 ? 2 : 1) * DeviceTuning::Products::load_batch;
    Sum sum{};
    for (; first < end; first += batch * lanes_) {
      Kokkos::Array<Elements, batch> x{};
      Kokkos::Array<Elements, batch> y{};
      KUFUNC_UNROLL
      for (int k = 0; k < batch; ++k) {
        const int i = first + k * lanes_;
        if (i >= end) continue;
        x[k] = reinterpret_cast<const Elements*>(a)[i * a_step];
        y[k] = reinterpret_cast<const Elements*>(b)[i * b_step];
      }
      Sum batch_sum{};
      KUFUNC_UNROLL
      for (int k = 0; k < batch * Width; ++k) {
        batch_sum += as_factor(x[k / Width].get(k % Width), conjugates_) *
                     as_factor(y[k / Width].get(k % Width));
      }
      sum += batch_sum;
    }
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum add_parts(std::uint32_t dot, int lane) const {
    return add_blocks(static_cast<int>(parts_), max_chain_length, [&](int begin, int end) {
      Sum sum{};
      for (int part = begin + lane; part < end; part += lanes_)
        sum += (partial_sums_ + dot * parts_)[part];
      return sum;
    });
  }

  SliceLocator<3> locator_;
  Divider dots_;
  std::int64_t depth_;
  std::int64_t a_step_;
  std::int64_t b_step_;
  std::int64_t part_length_;
  Sum* partial_sums_;
  std::uint32_t parts_;
  std::uint32_t tasks_ = 0;
  int lanes_ = 1;
  bool conjugates_;
  bool adds_parts_ = false;
};

template <class T, class Space>
void launch_dots(const Space& exec, const SliceCall& call, const Product& product) {
  std::array<PlanOperand, 3> operands;
  for_each_piece(plan_dots(call, product, operands), [&](const Plan& piece) {
    const DotSplit split = split_dots(piece, product);
    const auto launch = split.needs_cascade()
                            ? &DeviceDots<T, RoundsSums<T>>::template launch<Space>
                            : &DeviceDots<T, false>::template launch<Space>;
    launch(exec, call.name, piece, product, split);
  });
}

}  // namespace kufunc::detail
