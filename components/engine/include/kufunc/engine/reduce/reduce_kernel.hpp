#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>
#include <kufunc/engine/reduce/short_rows_kernel.hpp>

// A reorderable reduction on a device. Each slot of a team adds some elements of one row, the slots
// of a row are combined as a tree, and long rows leave partial results for another pass.
namespace kufunc::detail {

/// `Stored` is the type that the values are expected to have; others take a slower path.
template <Fold F, class Stored>
class ReduceKernel {
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  static constexpr int slot_bits = slot_bits_for(sizeof(Partial<Accumulator>));
  static constexpr int team_slots = 1 << slot_bits;
  static constexpr int slots_per_thread = team_slots / team_threads;
  static constexpr std::size_t scratch_bytes = team_slots * sizeof(Partial<Accumulator>);
  static constexpr bool has_packets = slots_per_thread == packet_elements && !is_computed<Stored> &&
                                      std::is_arithmetic_v<Stored> && sizeof(Stored) <= 4;

 public:
  /// With `partials`, it leaves each part of each row there, and gives no results.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction,
                     const ReduceShape& shape, std::byte* partials) {
    const ReduceKernel kernel(fold, reduction, shape, partials);
    launch_kernel(kernel_label(reduction.name, reduction.is_later_pass ? "parts" : "reduce"),
                  team_policy<scratch_bytes>(exec, kernel.tiles_.divisor() * shape.parts), kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const slots = reinterpret_cast<Partial<Accumulator>*>(team_scratch<scratch_bytes>(team));
    auto part = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t first_row = std::int64_t{tiles_.split(part)} << row_bits_;
    const auto rows = static_cast<int>(
        Kokkos::min<std::int64_t>(1 << row_bits_, layout_.rows.size() - first_row));

    if (in_packets_) {
      if constexpr (has_packets) {
        share_in_team(team, team_threads,
                      [&](int thread) { add_packets(thread, first_row, rows, part, slots); });
      }
    } else if (is_plain_) {
      share_in_team(team, team_threads, [&](int thread) {
        if constexpr (is_computed<Stored>) {
          if (!layout_.elements.is_one_axis())
            return add_plain<false>(thread, first_row, rows, part, slots);
        }
        add_plain<true>(thread, first_row, rows, part, slots);
      });
    } else {
      share_in_team(team, team_slots, [&](int slot) {
        const Seat seat = seat_of(slot, shape_.lane_bits);
        slots[slot] = seat.row < rows ? add_any(first_row + seat.row, seat.lane, part)
                                      : Partial<Accumulator>{};
      });
    }
    combine_lanes(team, slots);
    share_in_team(team, rows,
                  [&](int row) { deliver(first_row + row, part, slots[slot_of({row, 0})]); });
  }

 private:
  ReduceKernel(const F& fold, const Reduction& reduction, const ReduceShape& shape,
               std::byte* partials)
      : fold_(fold),
        reader_(reduction.fused),
        layout_(reduction),
        initials_(fold, reduction),
        shape_(shape),
        row_bits_(slot_bits - shape.lane_bits),
        tiles_(ceil_div<std::int64_t>(reduction.rows.size(), 1 << row_bits_)),
        partials_(reinterpret_cast<Partial<Accumulator>*>(partials)),
        is_plain_(is_computed<Stored> ? reduction.segments == 0 : reduction.is_plain<Stored>()),
        in_packets_(has_packets && is_plain_ &&
                    fits_packets(reduction, shape, std::int64_t{sizeof(Stored)})) {}

  struct Seat {
    int row;
    int lane;
  };

  KOKKOS_FORCEINLINE_FUNCTION Seat seat_of(int slot, int lane_bits) const {
    if (shape_.rows_first) return {slot & ((1 << row_bits_) - 1), slot >> row_bits_};
    return {slot >> lane_bits, slot & ((1 << lane_bits) - 1)};
  }
  KOKKOS_FORCEINLINE_FUNCTION int slot_of(Seat seat) const {
    return shape_.rows_first ? (seat.lane << row_bits_) + seat.row
                             : (seat.row << shape_.lane_bits) + seat.lane;
  }

  /// What a RowStepper can read. A thread serves all its slots at once.
  template <bool OneAxis>
  KOKKOS_FORCEINLINE_FUNCTION void add_plain(int thread, std::int64_t first_row, int rows,
                                             std::uint32_t part,
                                             Partial<Accumulator>* slots) const {
    using Stepper = RowStepper<Element, Stored, OneAxis>;
    constexpr int batch = Stepper::batch << (max_slot_bits - slot_bits);
    const FoldIndexer& elements = layout_.elements;
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(Kokkos::min(shape_.part_length, elements.size() - begin));
    const int lanes = 1 << shape_.lane_bits;
    const Stepper stepper{reader_, layout_, lanes};

    Kokkos::Array<typename Stepper::Cursor, slots_per_thread> next;
    Kokkos::Array<int, slots_per_thread> first;
    Kokkos::Array<Partial<Accumulator>, slots_per_thread> accs;
    KUFUNC_UNROLL
    for (int w = 0; w < slots_per_thread; ++w) {
      const Seat seat = seat_of(thread + w * team_threads, shape_.lane_bits);
      first[w] = seat.row < rows ? seat.lane : length;
      next[w] = stepper.start(first_row + Kokkos::min(seat.row, rows - 1), begin + seat.lane);
    }

    KUFUNC_DO_NOT_UNROLL
    for (int done = 0; done < length; done += batch * lanes) {
      const auto element_at = [&](int i) {
        return done + i / slots_per_thread * lanes + first[i % slots_per_thread];
      };
      Kokkos::Array<Slot<typename Stepper::Loaded>, std::size_t{batch} * slots_per_thread> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * slots_per_thread; ++i) {
        if (element_at(i) < length)
          loaded[i] = stepper.load(next[i % slots_per_thread], begin + element_at(i));
        stepper.advance(next[i % slots_per_thread]);
      }
      if (element_at(batch - 1) < length && accumulate_batch(stepper, loaded, accs[0])) continue;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * slots_per_thread; ++i) {
        if (element_at(i) >= length || !stepper.selects(loaded[i].value)) continue;
        Partial<Accumulator>& acc = accs[i % slots_per_thread];
        // Without a mask this is known, which saves a test for each element.
        if constexpr (!Stepper::is_masked) acc.is_set = done > 0 || i >= slots_per_thread;
        acc.accumulate(fold_, stepper.element(loaded[i].value),
                       index_of<OneAxis>(begin + element_at(i)));
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < slots_per_thread; ++w)
      slots[thread + w * team_threads] = {accs[w].slot,
                                          Stepper::is_masked ? accs[w].is_set : first[w] < length};
  }

  /// The same accumulators, bit for bit, where a thread's slots are neighbours that one load
  /// serves.
  KOKKOS_FORCEINLINE_FUNCTION void add_packets(int thread, std::int64_t first_row, int rows,
                                               std::uint32_t part,
                                               Partial<Accumulator>* slots) const {
    using Loaded = Packet<Stored, packet_elements>;
    // The packets in flight take 16 registers at most.
    constexpr int batch = sizeof(Stored) == 4 ? 4 : 8;
    const Seat seat = seat_of(thread * packet_elements, shape_.lane_bits);
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(
        seat.row < rows ? Kokkos::min(shape_.part_length, layout_.elements.size() - begin) : 0);
    const int lanes = 1 << shape_.lane_bits;
    const int along = shape_.rows_first ? 0 : 1;  // the elements from one slot to the next
    const int whole = length - along * (length % packet_elements);
    const RowStepper<Element, Stored> stepper{reader_, layout_, lanes};
    const std::byte* next = stepper.start(first_row + seat.row, begin + seat.lane);

    Kokkos::Array<Partial<Accumulator>, packet_elements> accs;
    KUFUNC_DO_NOT_UNROLL
    for (int first = seat.lane; first < whole; first += batch * lanes) {
      Kokkos::Array<Loaded, batch> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch; ++i, stepper.advance(next)) {
        if (first + i * lanes < whole) loaded[i] = *reinterpret_cast<const Loaded*>(next);
      }
      KUFUNC_UNROLL
      for (int i = 0; i < batch * packet_elements; ++i) {
        const int element = first + i / packet_elements * lanes;
        const int w = i % packet_elements;
        if (element >= whole) continue;
        accs[w].is_set = i >= packet_elements || first != seat.lane;
        accs[w].accumulate(fold_, stepper.element(loaded[i / packet_elements].get(w)),
                           index_of<true>(begin + (element + along * w)));
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < packet_elements; ++w) {
      accs[w].is_set = seat.lane < whole;
      // A row may end in a part of a packet.
      if (w + 1 < packet_elements && whole + w < length && (whole & (lanes - 1)) == seat.lane) {
        const std::int64_t element = begin + whole + w;
        const Stored last = stepper.load(stepper.start(first_row + seat.row, element), element);
        accs[w].accumulate(fold_, stepper.element(last), index_of<true>(element));
      }
      slots[thread * packet_elements + w] = accs[w];
    }
  }

  /// Returns false if the elements have to be added one by one.
  template <class Stepper, class Loaded, std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool accumulate_batch(const Stepper& stepper,
                                                    const Kokkos::Array<Loaded, Count>& loaded,
                                                    Partial<Accumulator>& acc) const {
    if constexpr (AccumulatesBatches<F> && slots_per_thread == 1 && !Stepper::is_masked) {
      Kokkos::Array<Element, Count> elements;
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) elements[i] = stepper.element(loaded[i].value);
      return fold_.try_accumulate_batch(acc.slot.value, elements);
    } else {
      return false;
    }
  }

  template <bool OneAxis = false>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index_of(std::int64_t element) const {
    if (!NeedsIndices<F>) return 0;
    return OneAxis ? element * layout_.elements.stride(fold_operand::index)
                   : layout_.elements.offset(fold_operand::index, element);
  }

  /// One slot of anything. A segment can be far longer than planned, so it is added in blocks of
  /// blocks, unless the fold accumulates in place.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> add_any(std::int64_t row, int lane,
                                                           std::uint32_t part) const {
    ElementRange range = layout_.range_of(row);
    const std::int64_t length = layout_.segments == 0
                                    ? shape_.part_length
                                    : (range.end - range.begin - 1) / shape_.parts + 1;
    range.begin += part * length;
    range.end = Kokkos::min(range.end, range.begin + length);
    const int lanes = 1 << shape_.lane_bits;
    const RowElements<Element, Stored> elements(reader_, layout_, row);
    const auto load = [&](std::int64_t element) -> Partial<Accumulator> {
      if (!is_computed<Stored> && layout_.reads_partials) return load_partial(row, element);
      const Partial<Element> found = elements(element);
      if (!found.is_set) return {};
      return {fold_.map(found.value(), index_of(element)), true};
    };

    if constexpr (AccumulatesInPlace<F>) {
      if (!layout_.reads_partials)
        return accumulate_all(elements, {range.begin + lane, range.end}, lanes);
    }
    Partial<Accumulator> total;
    Partial<Accumulator> blocks;
    for (std::int64_t element = range.begin + lane, block_count = 1; element < range.end;
         ++block_count) {
      Partial<Accumulator> block;
      KUFUNC_DO_NOT_UNROLL
      for (int count = 0; count < 128 && element < range.end;
           ++count, element += std::int64_t{2} * lanes) {
        Partial<Accumulator> pair = load(element);
        if (element + lanes < range.end) pair.merge(fold_, load(element + lanes));
        block.merge(fold_, pair);
      }
      blocks.merge(fold_, block);
      if (block_count % 128 != 0 && element < range.end) continue;
      total.merge(fold_, blocks);
      blocks = {};
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> accumulate_all(
      const RowElements<Element, Stored>& elements, ElementRange range, int step) const {
    Partial<Accumulator> total;
    for (std::int64_t element = range.begin; element < range.end; element += step) {
      const Partial<Element> found = elements(element);
      if (found.is_set) total.accumulate(fold_, found.value(), index_of(element));
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> load_partial(std::int64_t row,
                                                                std::int64_t part) const {
    return *reinterpret_cast<const Partial<Accumulator>*>(
        layout_.values.data + layout_.rows.offset(fold_operand::values, row) +
        part * layout_.elements.stride(fold_operand::values));
  }

  /// Four lanes at a time, into lane 0. With one lane, each thread goes on with its own slots.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void combine_lanes(const Team& team,
                                                 Partial<Accumulator>* slots) const {
    if (shape_.lane_bits == 0 && !in_packets_) return;
    team.team_barrier();
    for (int bits = shape_.lane_bits; bits > 0;) {
      const int group = bits > 1 ? 4 : 2;
      bits -= group / 2;
      const int distance = slot_of({0, 1 << bits});
      share_in_team(team, 1 << (row_bits_ + bits), [&](int survivor) {
        Partial<Accumulator>* const own = slots + slot_of(seat_of(survivor, bits));
        Partial<Accumulator> acc = *own;
        KUFUNC_DO_NOT_UNROLL
        for (int k = 1; k < group; ++k) acc.merge(fold_, *(own + k * distance));
        *own = acc;
      });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(std::int64_t row, std::uint32_t part,
                                           const Partial<Accumulator>& acc) const {
    if (partials_ != nullptr) {
      partials_[row * shape_.parts + part] = acc;
      return;
    }
    Partial<Accumulator> total = initials_.of(fold_, layout_, row);
    total.merge(fold_, acc);
    const std::int64_t offset = layout_.rows.offset(fold_operand::results, row);
    if (layout_.leaves_partials) {
      *reinterpret_cast<Partial<Accumulator>*>(layout_.results.data + offset) = total;
    } else {
      write(layout_.results, offset, fold_.finish(total.value()));
    }
  }

  F fold_;
  ReaderFor<Stored> reader_;
  ReductionLayout layout_;
  InitialValues<F> initials_;
  ReduceShape shape_;
  int row_bits_;
  Divider tiles_;
  Partial<Accumulator>* partials_;
  bool is_plain_;
  bool in_packets_;
};

/// For a later pass over partial results: the first one's kernels serve, unless they compute.
template <Fold F, class Stored>
using StoredParts = std::conditional_t<is_computed<Stored>, typename F::Element, Stored>;

template <class Stored, class Space, Fold F>
void reduce_on_device(const Space& exec, const F& fold, const Reduction& reduction) {
  constexpr std::size_t partial_size = sizeof(Partial<typename F::Accumulator>);
  using Next = StoredParts<F, Stored>;
  if (is_computed<Stored> && reduction.reads_partials)
    return reduce_on_device<Next>(exec, fold, reduction);
  if constexpr (!is_computed<Stored> && (std::floating_point<typename F::Accumulator> ||
                                         Integer<typename F::Accumulator>)) {
    using ShortRows = ShortRowsKernel<F, Stored>;
    if (!reduction.is_later_pass && ShortRows::takes(reduction))
      return ShortRows::launch(exec, fold, reduction);
  }
  const ReduceShape shape = shape_reduction(reduction, partial_size);
  const Workspace partials(
      &exec,
      shape.parts > 1 ? reduction.rows.size() * shape.parts * std::int64_t{partial_size} : 0);
  ReduceKernel<F, Stored>::launch(exec, fold, reduction, shape, partials.data());
  if (shape.parts == 1) return;

  // A Partial starts with its accumulator. If all are set, they can take the fast path as plain
  // elements.
  const bool are_elements = std::same_as<Next, typename F::Accumulator> &&
                            std::same_as<Next, typename F::Element> &&
                            !reduction.may_skip_elements() && reduction.segments == 0;
  Reduction next = over_parts(reduction, partials.data(), shape.parts, partial_size);
  next.values.dtype = dtype_of<Next>;
  next.reads_partials = !are_elements;
  reduce_on_device<Next>(exec, fold, next);
}

}  // namespace kufunc::detail
