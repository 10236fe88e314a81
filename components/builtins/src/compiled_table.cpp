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

const CompiledTable& compiled_table() {
  static const CompiledTable compiled = [] {
    CompiledTable table;
    for (const auto add_part :
         {add_complex128_loops, add_complex128_methods, add_complex64_loops,  add_complex64_methods,
          add_float16_loops,    add_float16_methods,    add_float32_loops,    add_float32_methods,
          add_float64_loops,    add_float64_methods,    add_int16_loops,      add_int16_methods,
          add_int32_loops,      add_int32_methods,      add_int64_loops,      add_int64_methods,
          add_int8_loops,       add_int8_methods,       add_integer_products, add_other_products,
          add_real_products})
      add_part(table);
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
