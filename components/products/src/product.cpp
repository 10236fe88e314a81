#include <kufunc/backend/tuning/host_tuning.hpp>
#include <kufunc/products/detail/product.hpp>

#include <algorithm>
#include <cstdlib>

namespace kufunc::detail {
namespace {

/// Makes a plan whose every index is one element in the first `columns` of C.
Plan plan_elements(const SliceCall& call, const Product& product, std::int64_t columns,
                   std::array<PlanOperand, 3>& storage) {
  const std::array<MatrixStrides, 3> steps{{{product.a.row, 0}, {0, product.b.column}, product.c}};
  std::array<ArrayRef, 3> arrays;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const PlanOperand& operand = call.plan.operands[i];
    ArrayRef& array = arrays[i] = {operand.data, operand.element_size, {}, {}};
    const auto add_axis = [&](std::int64_t extent, std::int64_t stride) {
      if (extent == 1) return;
      array.shape.push_back(extent);
      array.strides.push_back(stride);
    };
    for (int axis = 0; axis < call.plan.rank(); ++axis)
      add_axis(call.plan.extents[axis], operand.strides[axis]);
    add_axis(product.rows, steps[i].row * operand.element_size);
    add_axis(columns, steps[i].column * operand.element_size);
  }
  return make_plan(arrays, 2, storage);
}

}  // namespace

Product product_of(const SliceCall& call) {
  const SliceLayout& a = call.layouts[0];
  const SliceLayout& b = call.layouts[1];
  const SliceLayout& c = call.layouts[2];
  const bool has_rows = a.extents.rank() == 2;
  const bool has_columns = b.extents.rank() == 2;
  return {.rows = has_rows ? a.extents[0] : 1,
          .depth = b.extents[0],
          .columns = has_columns ? b.extents[1] : 1,
          .a = {has_rows ? a.strides[0] : 0, a.strides[a.strides.rank() - 1]},
          .b = {b.strides[0], has_columns ? b.strides[1] : 0},
          .c = {has_rows ? c.strides[0] : 0, has_columns ? c.strides[c.strides.rank() - 1] : 0},
          .conjugates_a = !has_rows};
}

Plan plan_dots(const SliceCall& call, const Product& product, std::array<PlanOperand, 3>& storage) {
  return plan_elements(call, product, product.columns, storage);
}

RowsAsSlices::RowsAsSlices(const SliceCall& matrices) : call_(matrices) {
  const Product product = product_of(matrices);
  layouts_ = {{{{product.depth}, {product.a.column}},
               matrices.layouts[1],
               {{product.columns}, {product.c.column}}}};
  call_.layouts = layouts_;
  call_.plan = plan_elements(matrices, product, 1, operands_);
}

std::array<SliceLayout, 3> matrix_layouts(const Product& product) {
  // A vector has no stride along the axis that it lacks, and a layout's strides are positive.
  const auto layout = [](std::int64_t rows, std::int64_t columns, MatrixStrides strides) {
    return SliceLayout{
        {rows, columns},
        {std::max<std::int64_t>(strides.row, 1), std::max<std::int64_t>(strides.column, 1)}};
  };
  return {layout(product.rows, product.depth, product.a),
          layout(product.depth, product.columns, product.b),
          layout(product.rows, product.columns, product.c)};
}

bool dots_interleave(const Plan& plan, const Product& product) {
  const auto interleaves = [](const PlanOperand& operand, std::int64_t step) {
    return std::abs(operand.strides[0]) < step * operand.element_size;
  };
  return plan.extents[0] >= HostTuning::Products::min_side_by_side &&
         interleaves(plan.operands[0], product.a.column) &&
         interleaves(plan.operands[1], product.b.row);
}

}  // namespace kufunc::detail
