#include <kufunc/engine/reduce/run_reduction.hpp>
#include <kufunc/engine/scan/running_counts.hpp>

namespace kufunc::detail {
void accumulate_counts(Executor exec, std::string_view name, std::int32_t* counts,
                       std::int64_t size) {
  Reduction scan;
  scan.exec = exec;
  scan.name = name;
  scan.is_scan = true;
  scan.value_size = sizeof(*counts);
  scan.values = scan.results = {reinterpret_cast<std::byte*>(counts), DType::int32};
  FoldIndexer::Steps strides{};
  strides[fold_operand::values] = strides[fold_operand::results] = scan.value_size;
  scan.elements.add_axis(size, strides, fold_operand::values);
  scan.elements.close();
  scan.rows.close();
  with_kernel_space(exec, [&]<class Space>(std::type_identity<Space>) {
    run_fold<Space, true, std::int32_t>(SumFold<std::int32_t>{}, scan);
  });
}

}  // namespace kufunc::detail
