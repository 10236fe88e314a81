#pragma once

#include <kufunc/call/elementwise_call.hpp>
#include <kufunc/call/gufunc_call.hpp>
#include <kufunc/call/method_rules.hpp>
#include <kufunc/core/dtype.hpp>

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// The table's kernels are compiled in parts, one to a source, each of which takes nvcc about a
// minute. A part has the loops whose first input has one of a few dtypes. Loops that share their
// kernels are therefore in one part, and so are the helpers that depend only on the element type.
namespace kufunc::detail {

/// The launch functions of one built-in, in the order of its loops.
struct CompiledFunction {
  std::vector<ErasedLoop> loops;
  std::vector<MethodLoop> methods;
  std::vector<SliceLaunch> products;
};

class CompiledTable {
 public:
  void set(bool on_host, std::string_view name, std::size_t index, const ErasedLoop& loop);
  void set(bool on_host, std::string_view name, std::size_t index, const MethodLoop& loop);
  void set(bool on_host, std::string_view name, std::size_t index, SliceLaunch loop);

  const CompiledFunction& at(bool on_host, std::string_view name) const;

 private:
  CompiledFunction& function(bool on_host, std::string_view name);

  std::map<std::string, CompiledFunction, std::less<>> host_;
  std::map<std::string, CompiledFunction, std::less<>> device_;
};

// Each of these has a source in parts/. The integers' parts include the unsigned types, and those
// of int8 also bool.
void add_complex128_loops(CompiledTable& table);
void add_complex128_methods(CompiledTable& table);
void add_complex64_loops(CompiledTable& table);
void add_complex64_methods(CompiledTable& table);
void add_float16_loops(CompiledTable& table);
void add_float16_methods(CompiledTable& table);
void add_float32_loops(CompiledTable& table);
void add_float32_methods(CompiledTable& table);
void add_float64_loops(CompiledTable& table);
void add_float64_methods(CompiledTable& table);
void add_int16_loops(CompiledTable& table);
void add_int16_methods(CompiledTable& table);
void add_int32_loops(CompiledTable& table);
void add_int32_methods(CompiledTable& table);
void add_int64_loops(CompiledTable& table);
void add_int64_methods(CompiledTable& table);
void add_int8_loops(CompiledTable& table);
void add_int8_methods(CompiledTable& table);
void add_integer_products(CompiledTable& table);
void add_other_products(CompiledTable& table);
void add_real_products(CompiledTable& table);

/// Stands in for the loops that the build option KUFUNC_BUILTIN_DTYPES leaves out.
[[noreturn]] void throw_dtype_left_out(std::string_view name, DType dtype);

}  // namespace kufunc::detail
