#pragma once

#include <kufunc/call/call.hpp>
#include <kufunc/call/data_check.hpp>
#include <kufunc/views/detail/describe.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <span>
#include <string_view>

// The arrays that a lazy operand reads, with their types erased. Copying them is compiled once,
// which is what keeps a long expression quick to compile.
namespace kufunc::detail {

/// One call reads at most this many leaves, which leaves room in `max_operands` for its outputs.
inline constexpr std::size_t max_leaves = 56;

/// `arange` learns its index from an input whose elements are their own addresses, because the
/// engine reorders and merges axes. That input starts here, where no memory lies.
inline constexpr std::uintptr_t counting_origin = std::uintptr_t{1} << 60;

/// Describes that input, whose addresses rise by one byte from each element to the next.
ArrayRef counting_array(const Shape& shape, Order order = Order::row_major);

/// The length of `arange`. Throws ValueError for a step of 0, and ShapeError beyond `max_elements`.
std::int64_t count_range(std::int64_t start, std::int64_t stop, std::int64_t step);

/// The length of a real `arange`, which also throws ValueError for NaN.
std::int64_t count_range(double start, double stop, double step);

/// How `take` reads an array: one axis gives way to those of the indices.
struct TableLayout {
  int axis = -1;  ///< negative if the array is no table
  /// For each of the expression's last axes, which of the table's it is, or -1.
  Shape others;
  bool has_leaf = false;
};

struct LazyLeaf {
  LazyLeaf();
  LazyLeaf(const LazyLeaf& other);
  LazyLeaf& operator=(const LazyLeaf& other);
  ~LazyLeaf();

  ArrayRef array;
  Owner<Kokkos::HostSpace> owner;  ///< of memory in any space
  Access access;
  TableLayout lookup;
};

/// A table where the kernel finds it.
struct StagedTable {
  const std::byte* data;
  std::int64_t stride;
  int leaf;
};

struct TableBinding {
  const StagedTable* tables;  ///< those not yet taken
  bool checks_exponents;
  DataFault fault;
};

/// Gathers the leaves of a step's operands in order, and broadcasts their shapes.
class LeafCollector {
 public:
  LeafCollector(std::string_view name, LazyLeaf* storage)
      : name_(name), first_(storage), next_(storage) {}

  std::string_view name() const { return name_; }
  const Shape& shape() const { return shape_; }
  std::span<LazyLeaf> leaves() const { return {first_, next_}; }

  // These throw ShapeError if the operand does not broadcast with those before it.

  template <TypedView V>
  void add(const V& view, Position position) {
    describe(view);
    add_next(position);
  }
  void add(std::span<const LazyLeaf> leaves, const Shape& shape, std::string_view step,
           Position position);

  /// Adds `take`'s table after its indices, and makes the shape that of the result. Returns the
  /// axis, counted from the first.
  template <TypedView V>
  int add_table(const V& view, std::int64_t axis, bool has_leaf) {
    describe(view);
    return look_up_next(axis, has_leaf);
  }

  /// Gives all operands so far axes of extent 1: where the new shape has `new_axes`, or last.
  void expand(const Shape& new_axes);
  void append_axes(int count);

 private:
  template <TypedView V>
  void describe(const V& view) {
    next_->array = describe_array(view);
    next_->owner = share<Kokkos::HostSpace>(owner_of(view));
    next_->access = access_to<typename V::memory_space>;
  }

  void add_next(Position position);
  int look_up_next(std::int64_t axis, bool has_leaf);
  void broadcast(const Operand& operand, const Shape& shape);

  std::string_view name_;
  LazyLeaf* first_;
  LazyLeaf* next_;
  Shape shape_;
};

Operand operand_for(const LazyLeaf& leaf, Position position);

/// A lazy operand without a step is a mere array, and keeps that array's label.
Operand lazy_operand(std::span<const LazyLeaf> leaves, std::string_view step, Position position);

}  // namespace kufunc::detail
