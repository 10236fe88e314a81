#pragma once

#include <kufunc/backend/label.hpp>
#include <kufunc/backend/workspace.hpp>
#include <kufunc/engine/map/device/packet.hpp>
#include <kufunc/engine/reduce/reduce_schedule.hpp>
#include <kufunc/engine/reduce/row_elements.hpp>
#include <kufunc/engine/reduce/short_rows_kernel.hpp>

// A reorderable reduction on a device. Each slot of a team adds some terms of one line, the slots
// of a line are combined as a tree, and long lines leave partial sums for another pass.
namespace kufunc::detail {

/// `Stored` is the type that the values are expected to have; others take a slower path.
template <Fold F, class Stored>
class ReduceKernel {
  using Term = F::Term;
  using Sum = F::Sum;
  static constexpr int slot_bits = slot_bits_for(sizeof(Partial<Sum>));
  static constexpr int team_slots = 1 << slot_bits;
  static constexpr int sums_per_thread = team_slots / team_threads;
  static constexpr std::size_t scratch_bytes = team_slots * sizeof(Partial<Sum>);
  static constexpr bool has_packets = sums_per_thread == packet_terms && !is_computed<Stored> &&
                                      std::is_arithmetic_v<Stored> && sizeof(Stored) <= 4;

 public:
  /// With `partials`, it leaves each part of each line there, and gives no results.
  template <class Space>
  static void launch(const Space& exec, const F& fold, const Reduction& reduction,
                     const ReduceShape& shape, std::byte* partials) {
    const ReduceKernel kernel(fold, reduction, shape, partials);
    launch_kernel(kernel_label(reduction.name, reduction.is_of_parts ? "parts" : "reduce"),
                  team_policy<scratch_bytes>(exec, kernel.tiles_.divisor() * shape.parts), kernel);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    auto* const slots = reinterpret_cast<Partial<Sum>*>(
        team_scratch_bytes<scratch_level_for<typename Team::execution_space, scratch_bytes>>(
            team, scratch_bytes));
    auto part = static_cast<std::uint32_t>(team.league_rank());
    const std::int64_t first_line = std::int64_t{tiles_.split(part)} << line_bits_;
    const auto lines = static_cast<int>(
        Kokkos::min<std::int64_t>(1 << line_bits_, lineup_.lines.size() - first_line));

    if (in_packets_) {
      if constexpr (has_packets) {
        share_in_team(team, team_threads,
                      [&](int thread) { add_packets(thread, first_line, lines, part, slots); });
      }
    } else if (is_plain_) {
      share_in_team(team, team_threads, [&](int thread) {
        if constexpr (is_computed<Stored>) {
          if (!lineup_.terms.is_one_axis())
            return add_plain<false>(thread, first_line, lines, part, slots);
        }
        add_plain<true>(thread, first_line, lines, part, slots);
      });
    } else {
      share_in_team(team, team_slots, [&](int slot) {
        const Seat seat = seat_of(slot, shape_.lane_bits);
        slots[slot] =
            seat.line < lines ? add_any(first_line + seat.line, seat.lane, part) : Partial<Sum>{};
      });
    }
    combine_lanes(team, slots);
    share_in_team(team, lines,
                  [&](int line) { deliver(first_line + line, part, slots[slot_of({line, 0})]); });
  }

 private:
  ReduceKernel(const F& fold, const Reduction& reduction, const ReduceShape& shape,
               std::byte* partials)
      : fold_(fold),
        reader_(reduction.fused),
        lineup_(reduction),
        seeds_(fold, reduction),
        shape_(shape),
        line_bits_(slot_bits - shape.lane_bits),
        tiles_(ceil_div<std::int64_t>(reduction.lines.size(), 1 << line_bits_)),
        partials_(reinterpret_cast<Partial<Sum>*>(partials)),
        is_plain_(is_computed<Stored> ? reduction.segments == 0 : reduction.is_plain<Stored>()),
        in_packets_(has_packets && is_plain_ &&
                    fits_packets(reduction, shape, std::int64_t{sizeof(Stored)})) {}

  struct Seat {
    int line;
    int lane;
  };

  KOKKOS_FORCEINLINE_FUNCTION Seat seat_of(int slot, int lane_bits) const {
    if (shape_.lines_first) return {slot & ((1 << line_bits_) - 1), slot >> line_bits_};
    return {slot >> lane_bits, slot & ((1 << lane_bits) - 1)};
  }
  KOKKOS_FORCEINLINE_FUNCTION int slot_of(Seat seat) const {
    return shape_.lines_first ? (seat.lane << line_bits_) + seat.line
                              : (seat.line << shape_.lane_bits) + seat.lane;
  }

  /// What a TermStepper can read. A thread serves all its slots at once.
  template <bool OneAxis>
  KOKKOS_FORCEINLINE_FUNCTION void add_plain(int thread, std::int64_t first_line, int lines,
                                             std::uint32_t part, Partial<Sum>* slots) const {
    using Stepper = TermStepper<Term, Stored, OneAxis>;
    constexpr int batch = Stepper::batch << (max_slot_bits - slot_bits);
    const Tracks& terms = lineup_.terms;
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(Kokkos::min(shape_.part_length, terms.size() - begin));
    const int lanes = 1 << shape_.lane_bits;
    const Stepper stepper{reader_, lineup_, lanes};

    Kokkos::Array<typename Stepper::Cursor, sums_per_thread> next;
    Kokkos::Array<int, sums_per_thread> first;
    Kokkos::Array<Partial<Sum>, sums_per_thread> sums;
    KUFUNC_UNROLL
    for (int w = 0; w < sums_per_thread; ++w) {
      const Seat seat = seat_of(thread + w * team_threads, shape_.lane_bits);
      first[w] = seat.line < lines ? seat.lane : length;
      next[w] = stepper.start(first_line + Kokkos::min(seat.line, lines - 1), begin + seat.lane);
    }

    KUFUNC_DO_NOT_UNROLL
    for (int done = 0; done < length; done += batch * lanes) {
      const auto term_at = [&](int i) {
        return done + i / sums_per_thread * lanes + first[i % sums_per_thread];
      };
      Kokkos::Array<Slot<typename Stepper::Loaded>, std::size_t{batch} * sums_per_thread> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * sums_per_thread; ++i) {
        if (term_at(i) < length)
          loaded[i] = stepper.load(next[i % sums_per_thread], begin + term_at(i));
        stepper.advance(next[i % sums_per_thread]);
      }
      if (term_at(batch - 1) < length && absorb_batch(stepper, loaded, sums[0])) continue;
      KUFUNC_UNROLL
      for (int i = 0; i < batch * sums_per_thread; ++i) {
        if (term_at(i) >= length || !stepper.selects(loaded[i].value)) continue;
        Partial<Sum>& sum = sums[i % sums_per_thread];
        // Without a mask this is known, which saves a test for each term.
        if constexpr (!Stepper::is_masked) sum.is_set = done > 0 || i >= sums_per_thread;
        sum.add_term(fold_, stepper.term(loaded[i].value), place_of<OneAxis>(begin + term_at(i)));
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < sums_per_thread; ++w)
      slots[thread + w * team_threads] = {sums[w].slot,
                                          Stepper::is_masked ? sums[w].is_set : first[w] < length};
  }

  /// The same sums, bit for bit, where a thread's slots are neighbours that one load serves.
  KOKKOS_FORCEINLINE_FUNCTION void add_packets(int thread, std::int64_t first_line, int lines,
                                               std::uint32_t part, Partial<Sum>* slots) const {
    using Loaded = Packet<Stored, packet_terms>;
    // The packets in flight take 16 registers at most.
    constexpr int batch = sizeof(Stored) == 4 ? 4 : 8;
    const Seat seat = seat_of(thread * packet_terms, shape_.lane_bits);
    const std::int64_t begin = part * shape_.part_length;
    const auto length = static_cast<int>(
        seat.line < lines ? Kokkos::min(shape_.part_length, lineup_.terms.size() - begin) : 0);
    const int lanes = 1 << shape_.lane_bits;
    const int along = shape_.lines_first ? 0 : 1;  // the terms from one slot to the next
    const int whole = length - along * (length % packet_terms);
    const TermStepper<Term, Stored> stepper{reader_, lineup_, lanes};
    const std::byte* next = stepper.start(first_line + seat.line, begin + seat.lane);

    Kokkos::Array<Partial<Sum>, packet_terms> sums;
    KUFUNC_DO_NOT_UNROLL
    for (int first = seat.lane; first < whole; first += batch * lanes) {
      Kokkos::Array<Loaded, batch> loaded;
      KUFUNC_UNROLL
      for (int i = 0; i < batch; ++i, stepper.advance(next)) {
        if (first + i * lanes < whole) loaded[i] = *reinterpret_cast<const Loaded*>(next);
      }
      KUFUNC_UNROLL
      for (int i = 0; i < batch * packet_terms; ++i) {
        const int term = first + i / packet_terms * lanes;
        const int w = i % packet_terms;
        if (term >= whole) continue;
        sums[w].is_set = i >= packet_terms || first != seat.lane;
        sums[w].add_term(fold_, stepper.term(loaded[i / packet_terms].get(w)),
                         place_of<true>(begin + (term + along * w)));
      }
    }
    KUFUNC_UNROLL
    for (int w = 0; w < packet_terms; ++w) {
      sums[w].is_set = seat.lane < whole;
      // A line may end in a part of a packet.
      if (w + 1 < packet_terms && whole + w < length && (whole & (lanes - 1)) == seat.lane) {
        const std::int64_t term = begin + whole + w;
        const Stored last = stepper.load(stepper.start(first_line + seat.line, term), term);
        sums[w].add_term(fold_, stepper.term(last), place_of<true>(term));
      }
      slots[thread * packet_terms + w] = sums[w];
    }
  }

  /// Returns false if the terms have to be added one by one.
  template <class Stepper, class Loaded, std::size_t Count>
  KOKKOS_FORCEINLINE_FUNCTION bool absorb_batch(const Stepper& stepper,
                                                const Kokkos::Array<Loaded, Count>& loaded,
                                                Partial<Sum>& sum) const {
    if constexpr (AbsorbsBatches<F> && sums_per_thread == 1 && !Stepper::is_masked) {
      Kokkos::Array<Term, Count> terms;
      KUFUNC_UNROLL
      for (std::size_t i = 0; i < Count; ++i) terms[i] = stepper.term(loaded[i].value);
      return fold_.absorb_at_once(sum.slot.value, terms);
    } else {
      return false;
    }
  }

  template <bool OneAxis = false>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place_of(std::int64_t term) const {
    if (!NeedsPlaces<F>) return 0;
    return OneAxis ? term * lineup_.terms.stride(track::places)
                   : lineup_.terms.offset(track::places, term);
  }

  /// One slot of anything. A segment can be far longer than planned, so it is added in blocks of
  /// blocks, unless the fold absorbs.
  KOKKOS_FORCEINLINE_FUNCTION Partial<Sum> add_any(std::int64_t line, int lane,
                                                   std::uint32_t part) const {
    TermRange range = lineup_.range_of(line);
    const std::int64_t length = lineup_.segments == 0
                                    ? shape_.part_length
                                    : (range.end - range.begin - 1) / shape_.parts + 1;
    range.begin += part * length;
    range.end = Kokkos::min(range.end, range.begin + length);
    const int lanes = 1 << shape_.lane_bits;
    const LineTerms<Term, Stored> terms(reader_, lineup_, line);
    const auto load = [&](std::int64_t term) -> Partial<Sum> {
      if (!is_computed<Stored> && lineup_.reads_partials) return load_partial(line, term);
      const Partial<Term> found = terms(term);
      if (!found.is_set) return {};
      return {fold_.lift(found.value(), place_of(term)), true};
    };

    if constexpr (Absorbs<F>) {
      if (!lineup_.reads_partials) return absorb_all(terms, {range.begin + lane, range.end}, lanes);
    }
    Partial<Sum> total;
    Partial<Sum> blocks;
    for (std::int64_t term = range.begin + lane, block_count = 1; term < range.end; ++block_count) {
      Partial<Sum> block;
      KUFUNC_DO_NOT_UNROLL
      for (int count = 0; count < 128 && term < range.end;
           ++count, term += std::int64_t{2} * lanes) {
        Partial<Sum> pair = load(term);
        if (term + lanes < range.end) pair.merge(fold_, load(term + lanes));
        block.merge(fold_, pair);
      }
      blocks.merge(fold_, block);
      if (block_count % 128 != 0 && term < range.end) continue;
      total.merge(fold_, blocks);
      blocks = {};
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<Sum> absorb_all(const LineTerms<Term, Stored>& terms,
                                                      TermRange range, int step) const {
    Partial<Sum> total;
    for (std::int64_t term = range.begin; term < range.end; term += step) {
      const Partial<Term> found = terms(term);
      if (found.is_set) total.add_term(fold_, found.value(), place_of(term));
    }
    return total;
  }

  KOKKOS_FORCEINLINE_FUNCTION Partial<Sum> load_partial(std::int64_t line,
                                                        std::int64_t part) const {
    return *reinterpret_cast<const Partial<Sum>*>(lineup_.values.data +
                                                  lineup_.lines.offset(track::values, line) +
                                                  part * lineup_.terms.stride(track::values));
  }

  /// Four lanes at a time, into lane 0. With one lane, each thread goes on with its own slots.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void combine_lanes(const Team& team, Partial<Sum>* slots) const {
    if (shape_.lane_bits == 0 && !in_packets_) return;
    team.team_barrier();
    for (int bits = shape_.lane_bits; bits > 0;) {
      const int group = bits > 1 ? 4 : 2;
      bits -= group / 2;
      const int distance = slot_of({0, 1 << bits});
      share_in_team(team, 1 << (line_bits_ + bits), [&](int survivor) {
        Partial<Sum>* const own = slots + slot_of(seat_of(survivor, bits));
        Partial<Sum> sum = *own;
        KUFUNC_DO_NOT_UNROLL
        for (int k = 1; k < group; ++k) sum.merge(fold_, *(own + k * distance));
        *own = sum;
      });
      team.team_barrier();
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void deliver(std::int64_t line, std::uint32_t part,
                                           const Partial<Sum>& sum) const {
    if (partials_ != nullptr) {
      partials_[line * shape_.parts + part] = sum;
      return;
    }
    Partial<Sum> total = seeds_.of(fold_, lineup_, line);
    total.merge(fold_, sum);
    const std::int64_t offset = lineup_.lines.offset(track::results, line);
    if (lineup_.leaves_partials) {
      *reinterpret_cast<Partial<Sum>*>(lineup_.results.data + offset) = total;
    } else {
      write(lineup_.results, offset, fold_.finish(total.value()));
    }
  }

  F fold_;
  ReaderFor<Stored> reader_;
  ReductionLayout lineup_;
  Seeds<F> seeds_;
  ReduceShape shape_;
  int line_bits_;
  Divider tiles_;
  Partial<Sum>* partials_;
  bool is_plain_;
  bool in_packets_;
};

/// For a later pass over partial sums: the first one's kernels serve, unless they compute.
template <Fold F, class Stored>
using StoredParts = std::conditional_t<is_computed<Stored>, typename F::Term, Stored>;

template <class Stored, class Space, Fold F>
void reduce_on_device(const Space& exec, const F& fold, const Reduction& reduction) {
  constexpr std::size_t partial_size = sizeof(Partial<typename F::Sum>);
  using Next = StoredParts<F, Stored>;
  if (is_computed<Stored> && reduction.reads_partials)
    return reduce_on_device<Next>(exec, fold, reduction);
  if constexpr (!is_computed<Stored> &&
                (std::floating_point<typename F::Sum> || Integer<typename F::Sum>)) {
    using ShortLines = ShortLinesKernel<F, Stored>;
    if (!reduction.is_of_parts && ShortLines::takes(reduction))
      return ShortLines::launch(exec, fold, reduction);
  }
  const ReduceShape shape = shape_reduction(reduction, partial_size);
  const Workspace partials(
      &exec,
      shape.parts > 1 ? reduction.lines.size() * shape.parts * std::int64_t{partial_size} : 0);
  ReduceKernel<F, Stored>::launch(exec, fold, reduction, shape, partials.data());
  if (shape.parts == 1) return;

  // A Partial starts with its sum. If all are set, they can take the fast path as plain terms.
  const bool are_terms = std::same_as<Next, typename F::Sum> &&
                         std::same_as<Next, typename F::Term> && !reduction.may_skip_terms() &&
                         reduction.segments == 0;
  Reduction next = over_parts(reduction, partials.data(), shape.parts, partial_size);
  next.values.dtype = dtype_of<Next>;
  next.reads_partials = !are_terms;
  reduce_on_device<Next>(exec, fold, next);
}

}  // namespace kufunc::detail
