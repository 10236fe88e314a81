#include "compiled_table.hpp"

#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/math/detail/builtin.hpp>
#include <kufunc/products/detail/product_dispatch.hpp>

namespace kufunc::detail {
namespace {

template <class Loop>
void set_loop(std::vector<Loop>& loops, std::size_t index, const Loop& loop) {
  if (loops.size() <= index) loops.resize(index + 1);
  loops[index] = loop;
}

template <DType... dtypes>
void add_loops_and_methods(CompiledTable& table) {
  compile_part<TablePart::loops, dtypes...>(table);
  compile_part<TablePart::methods, dtypes...>(table);
}

/// Each part that this names has a source in parts/.
const CompiledTable& compiled_table() {
  static const CompiledTable compiled = [] {
    CompiledTable table;
    add_loops_and_methods<DType::bool_, DType::int8, DType::uint8>(table);
    add_loops_and_methods<DType::int16, DType::uint16>(table);
    add_loops_and_methods<DType::int32, DType::uint32>(table);
    add_loops_and_methods<DType::int64, DType::uint64>(table);
    add_loops_and_methods<DType::float16>(table);
    add_loops_and_methods<DType::float32>(table);
    add_loops_and_methods<DType::float64>(table);
    add_loops_and_methods<DType::complex64>(table);
    add_loops_and_methods<DType::complex128>(table);
    compile_part<TablePart::products, DType::bool_, DType::int8, DType::uint8, DType::int16,
                 DType::uint16, DType::int32, DType::uint32, DType::int64, DType::uint64>(table);
    compile_part<TablePart::products, DType::float32, DType::float64>(table);
    compile_part<TablePart::products, DType::float16, DType::complex64, DType::complex128>(table);
    return table;
  }();
  return compiled;
}

}  // namespace

CompiledFunction& CompiledTable::function(bool on_host, std::string_view name) {
  return (on_host ? host_ : device_)[std::string(name)];
}

void CompiledTable::set(bool on_host, std::string_view name, std::size_t index,
                        const ErasedLoop& loop) {
  set_loop(function(on_host, name).loops, index, loop);
}

void CompiledTable::set(bool on_host, std::string_view name, std::size_t index,
                        const MethodLoop& loop) {
  set_loop(function(on_host, name).methods, index, loop);
}

void CompiledTable::set(bool on_host, std::string_view name, std::size_t index, SliceLaunch loop) {
  set_loop(function(on_host, name).products, index, loop);
}

const CompiledFunction& CompiledTable::at(bool on_host, std::string_view name) const {
  return (on_host ? host_ : device_).at(std::string(name));
}

void throw_dtype_left_out(std::string_view name, DType dtype) {
  throw TypeError(concat(name, ": this build of kufunc has no ", dtype,
                         " loops for run-time types; add ", dtype, " to KUFUNC_BUILTIN_DTYPES"));
}

std::span<const ErasedLoop> loops_from_kufunc_builtins(std::string_view name, bool on_host) {
  return compiled_table().at(on_host, name).loops;
}

std::span<const MethodLoop> methods_from_kufunc_builtins(std::string_view name, bool on_host) {
  return compiled_table().at(on_host, name).methods;
}

std::span<const SliceLaunch> products_from_kufunc_builtins(std::string_view name, bool on_host) {
  return compiled_table().at(on_host, name).products;
}

}  // namespace kufunc::detail
