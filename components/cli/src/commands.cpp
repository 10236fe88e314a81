#include "commands.hpp"

#include <kufunc/kufunc.hpp>

#include <Kokkos_Core.hpp>

#include <array>
#include <charconv>
#include <filesystem>
#include <set>
#include <unistd.h>

#include "number.hpp"
#include "signals.hpp"

#ifdef KUFUNC_ENABLE_LINALG
#include <kufunc/linalg.hpp>
#endif

namespace kufunc::cli {
namespace {

using detail::concat;
using HostArray = AnyView<Kokkos::HostSpace>;

/// In place of a file's name, this is standard input or output.
constexpr std::string_view standard_stream = "-";

void show_info(const AnyUfunc<>& ufunc, std::ostream& out) {
  if (ufunc.is_routine()) {
    out << "name: " << ufunc.name() << "\ninputs: " << ufunc.signature() << '\n';
    return;
  }
  std::string identity = "none";
  if (const auto& scalar = ufunc.identity()) {
    identity = visit_dtype(scalar->dtype(), [&]<class T>(std::type_identity<T>) {
      // `print` needs an execution space, and this command does not initialise Kokkos.
      const T value = scalar->value<T>();
      return detail::array_text(HostArray(&value, dtype_of<T>, {}, {}), {});
    });
  }
  out << "name: " << ufunc.name() << "\ninputs: " << ufunc.input_count()
      << "\noutputs: " << ufunc.output_count() << "\nsignature: " << ufunc.signature()
      << "\nidentity: " << identity << "\nloops:\n";
  for (const LoopDTypes& loop : ufunc.loops()) out << "  " << to_string(loop) << '\n';
}

/// Integers with commas between them.
Shape parse_axes(const std::string& text) {
  Shape axes;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data();; ++next) {
    std::int64_t axis = 0;
    const auto [stop, fault] = std::from_chars(next, end, axis);
    if (fault != std::errc{} || (stop != end && *stop != ',')) {
      throw ValueError(
          concat("--axis takes integers, such as 0 or 1,-1, or all, not \"", text, "\""));
    }
    axes.push_back(axis);
    if (stop == end) return axes;
    next = stop;
  }
}

Options read_options(const Request& request) try {
  Options options;
  options.casting = parse_casting(request.casting);
  if (request.dtype) options.dtype = parse_dtype(*request.dtype);
  options.all_axes = request.axis == "all";
  if (request.axis && !options.all_axes) options.axis = parse_axes(*request.axis);
  options.keepdims = request.keepdims;
  options.reproducible = request.reproducible;
  options.skip_nan = request.skip_nan;
  options.ddof = request.ddof;
  options.descending = request.descending;
  options.side_right = request.side_right;
  options.upper = request.upper;
  return options;
} catch (const Error& error) {
  throw UsageError(error.what());
}

/// A ufunc's name, and the method after its last dot if it has one.
struct Function {
  std::string_view name;
  std::string_view method;

  explicit Function(std::string_view text) : name(text) {
    for (const std::string_view known : {".reduce", ".accumulate", ".outer"}) {
      if (!text.ends_with(known)) continue;
      method = known;
      name.remove_suffix(known.size());
    }
  }

  std::size_t input_count(const AnyUfunc<>& ufunc) const {
    if (method.empty()) return ufunc.input_count();
    return method == ".outer" ? 2 : 1;
  }

  auto call(const AnyUfunc<>& ufunc, const std::vector<AnyOperand>& inputs,
            const Options& options) const {
    if (method == ".reduce") return ufunc.reduce(inputs, options);
    if (method == ".accumulate") return ufunc.accumulate(inputs, options);
    return method == ".outer" ? ufunc.outer(inputs, options) : ufunc(inputs, options);
  }
};

void check_output_count(const AnyUfunc<>& ufunc, std::size_t results, const Request& request) {
  if (!request.outputs.empty() && request.outputs.size() != results) {
    throw UsageError(concat(ufunc.name(), " gives ", detail::counted(results, "result"),
                            ", and each needs one -o"));
  }
}

/// A routine's inputs may decide how many results it has.
void check_counts(const AnyUfunc<>& ufunc, const Function& function, const Request& request) {
  if (!ufunc.is_routine() && request.inputs.size() != function.input_count(ufunc)) {
    throw UsageError(concat(ufunc.name(), function.method, " takes ",
                            detail::counted(function.input_count(ufunc), "input"), ", not ",
                            request.inputs.size()));
  }
  const std::size_t given = request.inputs.size();
  if (ufunc.is_routine() && (given < ufunc.input_count() || given > ufunc.max_input_count())) {
    throw UsageError(concat(ufunc.name(), " takes ", ufunc.signature(), ", not ",
                            detail::counted(given, "input")));
  }
  if (ufunc.output_count() > 0) check_output_count(ufunc, ufunc.output_count(), request);
  std::set<std::filesystem::path> files;
  for (const std::string& output : request.outputs) {
    const std::filesystem::path name = output == standard_stream ? "/dev/stdout" : output;
    std::error_code unreadable;  // reported when the file is written
    const auto file =
        std::filesystem::weakly_canonical(std::filesystem::absolute(name, unreadable), unreadable);
    if (!files.insert(unreadable ? name : file).second)
      throw UsageError(concat("two results would go to \"", output, "\""));
  }
}

AnyOperand read_input(const std::string& text) {
  if (text == standard_stream) return load_npy("/dev/stdin");
  if (const auto number = parse_number(text)) {
    return std::visit([](auto value) { return AnyOperand(value); }, *number);
  }
  if (std::error_code fault; !std::filesystem::exists(text, fault) && !fault) {
    throw IoError(concat("\"", text, "\" is neither an existing file nor a number"));
  }
  return load_npy(text);
}

template <class Memory>
HostArray on_host(const AnyView<Memory>& result) {
  if constexpr (std::same_as<Memory, Kokkos::HostSpace>) {
    return result;
  } else {
    const bool by_rows = detail::is_dense_in(result.shape(), result.strides(), Order::row_major);
    const auto mirror =
        HostArray::allocate(Kokkos::DefaultHostExecutionSpace{}, "kufunc::result", result.dtype(),
                            result.shape(), by_rows ? Order::row_major : Order::column_major);
    copy(result, out(mirror));
    return mirror;
  }
}

void run(const Registry<>& registry, const Request& request, std::ostream& out) {
  const Function function(request.name);
  const AnyUfunc<>& ufunc = registry.at(function.name);
  const Options parsed = read_options(request);
  check_counts(ufunc, function, request);
  const Kokkos::ScopeGuard kokkos(Kokkos::InitializationSettings().set_disable_warnings(true));

  // The weights must be freed before Kokkos ends.
  Options options = parsed;
  std::vector<AnyOperand> inputs;
  inputs.reserve(request.inputs.size());
  for (const std::string& input : request.inputs) inputs.push_back(read_input(input));
  if (request.weights) options.weights = read_input(*request.weights);
  const auto results = function.call(ufunc, inputs, options);
  check_output_count(ufunc, results.size(), request);
  if (request.outputs.empty()) {
    for (const auto& result : results) out << print(result) << '\n';
    return;
  }

  std::vector<HostArray> mirrors;
  std::vector<detail::NpyFile> files;
  for (std::size_t i = 0; i < results.size(); ++i) {
    mirrors.push_back(on_host(results[i]));
    files.push_back(detail::npy_file(request.outputs[i], mirrors.back()));
    if (request.outputs[i] == standard_stream) files.back().descriptor = STDOUT_FILENO;
  }
  write_results(files);
}

}  // namespace

void execute(const Request& request, std::ostream& out) {
  Registry<> registry = builtins();
#ifdef KUFUNC_ENABLE_LINALG
  linalg::register_all(registry);
#endif
  switch (request.command) {
    case Request::Command::list:
      for (const std::string& name : registry.names()) out << name << '\n';
      return;
    case Request::Command::info: show_info(registry.at(request.name), out); return;
    case Request::Command::run: run(registry, request, out); return;
  }
}

}  // namespace kufunc::cli
