#pragma once

#include <kufunc/core/text.hpp>
#include <kufunc/scalars/scalar_types.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "support/bytes.hpp"
#include "support/random_layout.hpp"

// A random elementwise call whose arrays all lie in one block of memory. Comparing the whole block
// afterwards checks the results, the inputs, and every guard byte around and between them.
namespace kufunc::test {

struct ElementType {
  std::int64_t size;
  std::int64_t alignment;
  DType dtype;
};

template <class T>
inline constexpr ElementType element_type{sizeof(T), alignof(T), dtype_of<T>};

template <class... Ts>
std::vector<ElementType> element_types() {
  return {element_type<Ts>...};
}

struct Placement : Layout {
  ElementType type{};
  std::int64_t start = 0;  ///< of the lowest element, in bytes

  std::int64_t offset() const { return start + first * type.size; }
  std::int64_t end() const { return start + span * type.size; }
};

struct Problem {
  Shape shape;
  std::vector<Placement> arrays;  ///< the inputs, then the outputs
  std::size_t input_count = 0;
  Bytes memory;
};

/// How an input may share memory with an output.
enum class Sharing : std::uint8_t { same_elements, any };

inline std::string to_string(const Problem& problem) {
  std::string text = detail::concat("shape ", problem.shape);
  for (const Placement& array : problem.arrays) {
    text += detail::concat("\n", array.type.dtype, " of ", array.type.size, " bytes at ",
                           array.offset(), ", shape ", array.shape, ", strides ", array.strides);
  }
  return text;
}

/// Moves an input onto an output: the same elements, a shifted copy, or its own layout.
inline void share_memory(Random& random, Placement& input, const Placement& output,
                         Sharing sharing) {
  const bool alike =
      input.type.size == output.type.size && output.start % input.type.alignment == 0;
  if (alike && (sharing == Sharing::same_elements || !random.one_in(3))) {
    input = {output, input.type, output.start};
    if (sharing == Sharing::any && random.one_in(2)) input.start += input.type.size;
  } else if (sharing == Sharing::any) {
    input.start = output.start / input.type.alignment * input.type.alignment;
  }
}

/// Bytes that make a finite number of moderate size in every type, however they are grouped.
inline Bytes random_memory(Random& random, std::int64_t size) {
  constexpr std::uint64_t each_byte = 0x0101010101010101;
  Bytes memory(static_cast<std::size_t>(size + 7) / 8 * 8);
  for (std::size_t at = 0; at < memory.size(); at += 8) {
    store(&memory[at], (random.bits() & 0x8F * each_byte) + 0x38 * each_byte);
  }
  return memory;
}

inline Problem random_problem(Random& random, const Shape& shape,
                              const std::vector<ElementType>& inputs,
                              const std::vector<ElementType>& outputs, Sharing sharing) {
  constexpr std::int64_t guard = 64;
  Problem problem{shape, {}, inputs.size(), {}};
  const Shape usual_order = random_axis_order(random, problem.shape.rank());
  std::int64_t end = 0;
  const auto place = [&](ElementType type, bool stretched) {
    const Shape order =
        random.one_in(3) ? random_axis_order(random, problem.shape.rank()) : usual_order;
    const Layout layout = stretched ? random_stretched_layout(random, problem.shape, order)
                                    : random_layout(random, problem.shape, order);
    const std::int64_t misalignment = random.one_in(2) ? random.between(1, 15) : 0;
    problem.arrays.push_back(
        {layout, type, (end / guard + 2) * guard + misalignment * type.alignment});
    end = problem.arrays.back().end();
  };
  for (const ElementType type : inputs) place(type, random.one_in(4));
  for (const ElementType type : outputs) place(type, false);

  const std::span placed_inputs = std::span(problem.arrays).first(inputs.size());
  const std::span placed_outputs = std::span(problem.arrays).last(outputs.size());
  for (Placement& input : placed_inputs) {
    if (random.one_in(5)) share_memory(random, input, random.pick(placed_outputs), sharing);
    end = std::max(end, input.end());
  }

  problem.memory = random_memory(random, end + guard);
  for (const Placement& input : placed_inputs) {
    if (input.type.dtype != DType::bool_) continue;
    std::for_each(problem.memory.begin() + input.start, problem.memory.begin() + input.end(),
                  [](std::byte& byte) { byte &= std::byte{1}; });
  }
  return problem;
}

/// Computes one index, given the address of its element in each array.
using Reference = std::function<void(std::byte* const* elements)>;

/// The memory after the call, found the naive way. Bit i of `elsewhere` leaves array i unwritten.
inline Bytes expected_memory(const Problem& problem, const Reference& reference,
                             std::uint64_t elsewhere = 0) {
  Bytes before = problem.memory;
  Bytes after = problem.memory;
  Bytes ignored(elsewhere == 0 ? 0 : problem.memory.size());
  std::vector<std::byte*> elements(problem.arrays.size());
  Shape index = Shape::filled(problem.shape.rank(), 0);
  for (std::int64_t left = element_count(problem.shape); left > 0; --left) {
    for (std::size_t i = 0; i < elements.size(); ++i) {
      const Placement& array = problem.arrays[i];
      Bytes& target = ((elsewhere >> i) & 1U) != 0 ? ignored : after;
      elements[i] = (i < problem.input_count ? before : target).data() + array.offset();
      for (int axis = 0; axis < array.shape.rank(); ++axis) {
        if (array.shape[axis] == 1) continue;
        const std::int64_t at = index[index.rank() - array.shape.rank() + axis];
        elements[i] += at * array.strides[axis] * array.type.size;
      }
    }
    reference(elements.data());
    for (int axis = 0; axis < index.rank() && ++index[axis] == problem.shape[axis]; ++axis) {
      index[axis] = 0;
    }
  }
  return after;
}

/// A copy of a problem's memory in one memory space.
template <class Memory>
class Arena {
 public:
  explicit Arena(const Problem& problem)
      : bytes_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "arena"), problem.memory.size()) {
    upload<Memory>(bytes_.data(), problem.memory);
  }

  void* data(const Placement& array) const { return bytes_.data() + array.offset(); }

  /// The offset of the first byte that is not as expected, or -1.
  std::int64_t first_difference(const Bytes& expected) const {
    const Bytes actual = download<Memory>(bytes_.data(), bytes_.size());
    if (actual == expected) return -1;
    return std::ranges::mismatch(actual, expected).in1 - actual.begin();
  }

 private:
  ByteView<Memory> bytes_;
};

}  // namespace kufunc::test
