#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/tuning/device_tuning.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/reduce/element_readers.hpp>
#include <kufunc/engine/reduce/general_lane.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>

// A reorderable reduction on a device. A team takes one part of a tile of rows. It has 1024
// accumulators, its *slots*, four to a thread; the slots that share a row are that row's *lanes*.
//
// To sum 1000 contiguous rows of 200 floats, the schedule makes 32 teams of 32 rows x 32 lanes:
//
//   1. Lane l folds elements l, l + 32, l + 64, ... of its row, so a warp reads 32 neighbours.
//      Thread 37 has slots 37, 293, 549 and 805: lane 5 of rows 1, 9, 17 and 25 of the tile.
//   2. The lanes are combined in scratch, four at a time: 32 -> 8 -> 2 -> 1. First lane l < 8 takes
//      l + 8, l + 16 and l + 24; then lane l < 2 takes l + 2, l + 4 and l + 6; then lane 0 takes 1.
//   3. A thread for each row puts the initial value before lane 0, and writes the result.
//
// One row of 100000 floats gets 1024 lanes instead, and 7 parts of up to 16384 elements. Step 3
// then leaves 7 partial results in the workspace, which a second launch reduces as one row.
namespace kufunc::detail {

/// The rows that a kernel takes. The general ones need so many registers that, in one kernel with
/// the plain ones, they would slow those. A Compact fold accepts that.
enum class RowKinds : std::uint8_t { plain, general, both };

/// `Stored` is the type that the values are expected to have; others make the rows general.
template <Fold F, class Stored, RowKinds kinds>
class ReduceKernel {
  using Tuning = DeviceTuning::Reduce;
  using Element = F::Element;
  using Accumulator = F::Accumulator;
  using Reader = ReaderFor<F, Stored>;
  static constexpr int slot_bits = slot_bits_for(sizeof(Partial<Accumulator>));
  static constexpr int team_slots = 1 << slot_bits;
  static constexpr int slots_per_thread = team_slots / team_threads;
  static constexpr std::size_t scratch_bytes = team_slots * sizeof(Partial<Accumulator>);
  static constexpr bool has_packets = slots_per_thread == packet_elements &&
                                      kinds == RowKinds::plain && std::is_arithmetic_v<Stored> &&
                                      sizeof(Stored) <= 4;
  static constexpr unsigned plain_teams =
      sizeof(Accumulator) <= 8 && !is_computed<Stored> ? Tuning::plain_teams : 0;
  static constexpr unsigned general_teams =
      sizeof(Accumulator) <= Tuning::max_batched_bytes ? Tuning::general_teams : 0;
  static constexpr unsigned min_teams = kinds == RowKinds::plain ? plain_teams : general_teams;
  static constexpr bool has_mask_path = ExpectsMask<F> && !is_computed<Stored>;

 public:
  static bool is_plain(const Reduction& reduction) {
    if (is_computed<Stored>) return reduction.segments == 0;
    return has_mask_path ? reduction.is_plain_but_for_mask<Stored>() : reduction.is_plain<Stored>();
  }

  /// With `partials`, it leaves the total of each part of each row there, and writes no results.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction,
                     const ReduceShape& shape, std::byte* partials) {
    const ReduceKernel kernel(fold, reduction, shape, partials);
    launch_kernel(
        kernel_label(reduction.name, reduction.is_later_pass ? "parts" : "reduce"),
        team_policy<scratch_bytes, min_teams>(exec, kernel.tiles_.divisor() * shape.parts), kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    if (layout_.long_ones.are_none()) return;
    auto* const slots = reinterpret_cast<Partial<Accumulator>*>(team_scratch<scratch_bytes>(team));
    auto part = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t first_row = std::int64_t{tiles_.split(part)} << row_bits_;
    const auto rows = static_cast<int>(
        Kokkos::min<std::int64_t>(1 << row_bits_, layout_.rows.size() - first_row));
    if (kinds != RowKinds::plain && has_only_short_segments(first_row, rows)) return;

    if (kinds == RowKinds::plain || (kinds == RowKinds::both && is_plain_)) {
      if constexpr (kinds != RowKinds::general) fill_plain(team, first_row, rows, part, slots);
    } else if constexpr (kinds != RowKinds::plain) {
      share_in_team(team, team_slots, [&](int slot) {
        const RowAndLane own = split_slot(slot, shape_.lane_bits);
        slots[slot] =
            own.row < rows ? fold_any(first_row + own.row, own.lane, part) : Partial<Accumulator>{};
      });
    }
    combine_lanes(team, slots);
    share_in_team(team, rows,
                  [&](int row) { store(first_row + row, part, slots[slot_of({row, 0})]); });
  }

 private:
  ReduceKernel(const F& fold, const Reduction& reduction, const ReduceShape& shape,
               std::byte* partials)
      : fold_(fold),
        reader_(make_reader<Element, Stored>(reduction)),
        layout_(reduction),
        initials_(fold, reduction),
        shape_(shape),
        row_bits_(slot_bits - shape.lane_bits),
        tiles_(ceil_div<std::int64_t>(reduction.rows.size(), 1 << row_bits_)),
        partials_(reinterpret_cast<Partial<Accumulator>*>(partials)),
        is_plain_(is_plain(reduction)),
        in_packets_(has_packets && is_plain_ && reduction.mask == nullptr &&
                    fits_packets(reduction, shape, std::int64_t{sizeof(Stored)})) {}

  /// Whether the tile is sure to have no work. A tile with fewer rows than a line has segments
  /// wraps around at most once, and then its last segment comes before its first.
  KOKKOS_FORCEINLINE_FUNCTION bool has_only_short_segments(std::int64_t first_row, int rows) const {
    static_assert(slot_bits <= LongSegments::zone_bits, "A tile may touch only two zones.");
    const LongSegments& long_ones = layout_.long_ones;
    if (!layout_.skips_short_segments || long_ones.flags == nullptr || layout_.segments <= rows)
      return false;
    const std::int64_t first = layout_.rows.offset(fold_operand::index, first_row);
    const std::int64_t last = layout_.rows.offset(fold_operand::index, first_row + rows - 1);
    return first <= last && long_ones.zone_of(first) == 0 && long_ones.zone_of(last) == 0;
  }

  struct RowAndLane {
    int row;
    int lane;
  };

  KOKKOS_FORCEINLINE_FUNCTION RowAndLane split_slot(int slot, int lane_bits) const {
    if (shape_.rows_first) return {slot & ((1 << row_bits_) - 1), slot >> row_bits_};
    return {slot >> lane_bits, slot & ((1 << lane_bits) - 1)};
  }
  KOKKOS_FORCEINLINE_FUNCTION int slot_of(RowAndLane at) const {
    return shape_.rows_first ? (at.lane << row_bits_) + at.row
                             : (at.row << shape_.lane_bits) + at.lane;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void fill_plain(const Team& team, std::int64_t first_row, int rows,
                                              std::uint32_t part,
                                              Partial<Accumulator>* slots) const {
    if constexpr (has_packets) {
      if (in_packets_) {
        return share_in_team(team, team_threads, [&](int thread) {
          fold_packets(thread, first_row, rows, part, slots);
        });
      }
    }
    share_in_team(team, team_threads, [&](int thread) {
      if constexpr (is_computed<Stored>) {
        if (!layout_.elements.is_one_axis())
          return fold_plain<false>(reader_, thread, first_row, rows, part, slots);
      }
      if constexpr (has_mask_path) {
        if (layout_.mask != nullptr)
          return fold_plain<true>(reader_.masked(), thread, first_row, rows, part, slots);
      }
      fold_plain<true>(reader_.plain(), thread, first_row, rows, part, slots);
    });
  }

  template <std::size_t Size>
  static constexpr int fewer_loads =
      is_computed<Stored> && Size > Tuning::max_paired_input_bytes ? 1
                                                                   : Tuning::loads_in_flight / 2;

  /// How many loads of this size a thread has in flight for each of four slots.
  template <bool OneAxis, std::size_t Size>
  static constexpr int loads_per_slot =
      OneAxis && Size <= 4 && !Compact<F> ? Tuning::loads_in_flight : fewer_loads<Size>;

  /// Fills all of a thread's slots at once, from whole rows that need no conversion at run time.
  /// Without `OneAxis`, each cursor stays at the start of its row.
  template <bool OneAxis, class Plain>
  // NOLINTNEXTLINE(readability-function-cognitive-complexity): its loops share arrays in registers
  KOKKOS_FORCEINLINE_FUNCTION void fold_plain(const Plain& reader, int thread,
                                              std::int64_t first_row, int rows, std::uint32_t part,
                                              Partial<Accumulator>* slots) const {
    using Loaded = Plain::Loaded;
    constexpr int batch = loads_per_slot<OneAxis, sizeof(Loaded)> << (max_slot_bits - slot_bits);
    const FoldIndexer& elements = layout_.elements;
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(Kokkos::min(shape_.part_length, elements.size() - begin));
    const int lanes = 1 << shape_.lane_bits;

    Kokkos::Array<typename Plain::Cursor, slots_per_thread> next;
    Kokkos::Array<int, slots_per_thread> first;
    Kokkos::Array<Partial<Accumulator>, slots_per_thread> accs;
    KUFUNC_UNROLL
    for (int w = 0; w < slots_per_thread; ++w) {
      const RowAndLane own = split_slot(thread + w * team_threads, shape_.lane_bits);
      first[w] = own.row < rows ? own.lane : length;
      next[w] =
          reader.moved(reader.origin(), layout_.rows, first_row + Kokkos::min(own.row, rows - 1));
      if constexpr (OneAxis) next[w] = reader.stepped(next[w], elements, begin + own.lane);
    }

    KUFUNC_DO_NOT_UNROLL
    for (int done = 0; done < length; done += batch * lanes) {
      const auto element_at = [&](int i) {
        return done + i / slots_per_thread * lanes + first[i % slots_per_thread];
      };
      Kokkos::Array<Slot<Loaded>, std::size_t{batch} * slots_per_thread> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * slots_per_thread; ++i) {
        auto& cursor = next[i % slots_per_thread];
        if (element_at(i) < length) {
          loaded[i] =
              reader.load(OneAxis ? cursor : reader.moved(cursor, elements, begin + element_at(i)));
        }
        if constexpr (OneAxis) cursor = reader.stepped(cursor, elements, lanes);
      }
      if (try_batch(reader, loaded, length - element_at(0), accs[0])) continue;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * slots_per_thread; ++i) {
        if (element_at(i) >= length || !reader.selects(loaded[i].value)) continue;
        Partial<Accumulator>& acc = accs[i % slots_per_thread];
        // Without a mask the flag is known, which saves a test for each element.
        if constexpr (!Plain::is_masked) acc.is_set = done > 0 || i >= slots_per_thread;
        add_to_lane<OneAxis>(acc, reader(loaded[i].value), begin, element_at(i));
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < slots_per_thread; ++w) {
      close_lane<OneAxis>(accs[w], begin);
      slots[thread + w * team_threads] = {accs[w].slot,
                                          Plain::is_masked ? accs[w].is_set : first[w] < length};
    }
  }

  /// Gives every slot the same bits as `fold_plain` does. Here a thread has four neighbouring
  /// slots, which one load serves.
  KOKKOS_FORCEINLINE_FUNCTION void fold_packets(int thread, std::int64_t first_row, int rows,
                                                std::uint32_t part,
                                                Partial<Accumulator>* slots) const {
    using Loaded = Packet<Stored, packet_elements>;
    constexpr int batch = Tuning::packets_in_flight / (sizeof(Stored) == 4 ? 2 : 1);
    const RowAndLane own = split_slot(thread * packet_elements, shape_.lane_bits);
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(
        own.row < rows ? Kokkos::min(shape_.part_length, layout_.elements.size() - begin) : 0);
    const int lanes = 1 << shape_.lane_bits;
    const int along = shape_.rows_first ? 0 : 1;  // the elements from one slot to the next
    const int whole = length - along * (length % packet_elements);
    const auto reader = reader_.plain();
    const auto cursor_at = [&](std::int64_t element) {
      return reader.stepped(reader.moved(reader.origin(), layout_.rows, first_row + own.row),
                            layout_.elements, element);
    };
    const std::byte* next = cursor_at(begin + own.lane);

    Kokkos::Array<Partial<Accumulator>, packet_elements> accs;
    KUFUNC_DO_NOT_UNROLL
    for (int first = own.lane; first < whole; first += batch * lanes) {
      Kokkos::Array<Loaded, batch> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch; ++i, next = reader.stepped(next, layout_.elements, lanes)) {
        if (first + i * lanes < whole) loaded[i] = *reinterpret_cast<const Loaded*>(next);
      }
      KUFUNC_UNROLL
      for (int i = 0; i < batch * packet_elements; ++i) {
        const int element = first + i / packet_elements * lanes;
        const int w = i % packet_elements;
        if (element >= whole) continue;
        accs[w].is_set = i >= packet_elements || first != own.lane;
        add_to_lane<true>(accs[w], reader(loaded[i / packet_elements].get(w)), begin,
                          element + along * w);
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < packet_elements; ++w) {
      accs[w].is_set = own.lane < whole;
      // A row may end in an incomplete packet, whose elements are loaded singly.
      if (w + 1 < packet_elements && whole + w < length && (whole & (lanes - 1)) == own.lane) {
        add_to_lane<true>(accs[w], reader(reader.load(cursor_at(begin + whole + w))), begin,
                          whole + w);
      }
      close_lane<true>(accs[w], begin);
      slots[thread * packet_elements + w] = accs[w];
    }
  }

  /// Along one axis a lane meets its indices in order. So a fold that picks an element needs no
  /// index until `close_lane`, and keeps the element's number in the part instead.
  template <bool OneAxis>
  KOKKOS_FORCEINLINE_FUNCTION void add_to_lane(Partial<Accumulator>& acc, const Element& element,
                                               std::int64_t begin, int number) const {
    if constexpr (OneAxis && PicksElement<F>) {
      Accumulator& best = acc.slot.value;
      const bool beats = F::beats(element, best.value);
      const bool takes = beats || !acc.is_set;
      best = {takes ? element : best.value, takes ? number : static_cast<int>(best.index)};
      acc.is_set = true;
    } else {
      acc.accumulate(fold_, element, index_of<OneAxis>(begin + number));
    }
  }

  template <bool OneAxis>
  KOKKOS_FORCEINLINE_FUNCTION void close_lane([[maybe_unused]] Partial<Accumulator>& acc,
                                              [[maybe_unused]] std::int64_t begin) const {
    if constexpr (OneAxis && PicksElement<F>)
      acc.slot.value.index = index_of<true>(begin + acc.slot.value.index);
  }

  /// The row has `left` elements from the first of the batch on. Returns false if they have to be
  /// accumulated one by one.
  template <class Plain, class Loaded, std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool try_batch(const Plain& reader,
                                             const Kokkos::Array<Loaded, Count>& loaded, int left,
                                             Partial<Accumulator>& acc) const {
    if constexpr (AccumulatesBatches<F> && slots_per_thread == 1) {
      Kokkos::Array<Element, Count> elements{};
      unsigned selected = 0;
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) {
        if (static_cast<int>(i) << shape_.lane_bits >= left || !reader.selects(loaded[i].value))
          continue;
        elements[i] = reader(loaded[i].value);
        selected |= 1U << i;
      }
      if (selected == 0) return true;
      if (!fold_.try_accumulate_batch(acc.slot.value, elements, selected)) return false;
      acc.is_set = true;
      return true;
    } else {
      return false;
    }
  }

  template <bool OneAxis>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t index_of(std::int64_t element) const {
    if (!NeedsIndices<F>) return 0;
    return OneAxis ? element * layout_.elements.stride(fold_operand::index)
                   : layout_.elements.offset(fold_operand::index, element);
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<Accumulator> fold_any(std::int64_t row, int lane,
                                                            std::uint32_t part) const {
    ElementRange range = layout_.range_of(row);
    if (layout_.skips_short_segments && !range.is_long()) return {};
    if (layout_.segments == 0) {
      range.begin = part * shape_.part_length;
      range.end = Kokkos::min(range.end, range.begin + shape_.part_length);
    }
    return GeneralLane<F, Reader>(fold_, reader_, layout_, row, lane, 1 << shape_.lane_bits)
        .fold(range);
  }

  /// Leaves each row's total in its lane 0. With one lane and no packets, each thread goes on to
  /// store the slots that it filled, and so needs no barrier.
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
        Partial<Accumulator>* const own = slots + slot_of(split_slot(survivor, bits));
        Partial<Accumulator> acc = *own;
        KUFUNC_DO_NOT_UNROLL
        for (int k = 1; k < group; ++k) acc.merge(fold_, *(own + k * distance));
        *own = acc;
      });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t row, std::uint32_t part,
                                         const Partial<Accumulator>& acc) const {
    if (partials_ != nullptr) {
      partials_[row * shape_.parts + part] = acc;
      return;
    }
    if (kinds != RowKinds::plain && layout_.skips_short_segments && !acc.is_set) return;
    Partial<Accumulator> total = initials_.of(fold_, layout_, row);
    total.merge(fold_, acc);
    const std::int64_t offset = layout_.rows.offset(fold_operand::results, row);
    if (layout_.leaves_partials) {
      // After `along_longest`, a row lies somewhere among the elements of the caller's row.
      if constexpr (PicksElement<F>)
        total.slot.value.index += layout_.rows.offset(fold_operand::index, row);
      *reinterpret_cast<Partial<Accumulator>*>(layout_.results.data + offset) = total;
    } else {
      write(layout_.results, offset, fold_.finish(total.value()));
    }
  }

  F fold_;
  Reader reader_;
  ReductionLayout layout_;
  InitialValues<F> initials_;
  ReduceShape shape_;
  int row_bits_;
  Divider tiles_;
  Partial<Accumulator>* partials_;
  bool is_plain_;
  bool in_packets_;
};

}  // namespace kufunc::detail
