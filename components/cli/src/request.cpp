#include "request.hpp"

#include <kufunc/core/spelling.hpp>
#include <kufunc/core/text.hpp>

#include <CLI/CLI.hpp>

#include <algorithm>
#include <array>

#include "number.hpp"

namespace kufunc::cli {
namespace {

/// Put before an operand that CLI11 would misread. No argument can hold this character.
constexpr char shield = '\0';

/// -inf would pass for an option, and [1,2] would be split into two operands.
bool needs_shield(std::string_view argument) {
  return argument.starts_with('[') || (argument.starts_with('-') && looks_like_number(argument));
}

void unshield(std::string& argument) {
  if (argument.starts_with(shield)) argument.erase(0, 1);
}

void check_command(const std::vector<std::string>& arguments) {
  constexpr std::array<std::string_view, 3> commands{"list", "info", "run"};
  if (arguments.empty()) throw UsageError("a command is needed: list, info or run");
  const std::string& given = arguments.front();
  if (given.starts_with('-') || std::ranges::find(commands, given) != commands.end()) return;
  throw UsageError(
      detail::concat("there is no command \"", given, "\"", detail::did_you_mean(given, commands)));
}

bool looks_like_option(std::string_view argument) {
  // A list of axes, such as -1,0, begins as a number does.
  return argument.size() > 1 && argument.starts_with('-') &&
         !looks_like_number(argument.substr(0, argument.find(',')));
}

/// CLI11 would take the next option as the value that is missing.
void check_values(const CLI::App& command, const std::vector<std::string>& arguments) {
  for (std::size_t i = 0; i + 1 < arguments.size() && arguments[i] != "--"; ++i) {
    if (!looks_like_option(arguments[i]) || !looks_like_option(arguments[i + 1])) continue;
    const CLI::Option* const option = command.get_option_no_throw(arguments[i]);
    if (option == nullptr || option->get_items_expected_min() == 0) continue;
    throw UsageError(
        detail::concat(arguments[i], " needs a value, but ", arguments[i + 1], " follows it"));
  }
}

void add_run_options(CLI::App& run, Request& request) {
  run.add_option("NAME", request.name,
                 "The function, or a ufunc's NAME.reduce, NAME.accumulate or NAME.outer")
      ->required();
  run.add_option(
         "INPUT", request.inputs,
         "A .npy file, - for standard input, or a number such as 2, -0.5, nan, 1+2j or true")
      ->required();
  run.add_option("-o,--output", request.outputs,
                 "Write a result to this file, or - for standard output; once for each result")
      ->type_name("OUT.npy")
      ->allow_extra_args(false);
  run.add_option(
         "--axis", request.axis,
         "The axes to reduce, the axis to scan, sort or select along, or a gufunc's core axis")
      ->type_name("I[,J]|all");
  run.add_flag("--keepdims", request.keepdims, "Leave an axis of extent 1 for each one consumed");
  run.add_flag("--reproducible", request.reproducible,
               "Make the bits of a sum depend on the values alone");
  run.add_flag("--skip-nan", request.skip_nan, "Leave NaN out of a statistic, reduction or scan");
  run.add_option("--weights", request.weights, "Weigh the elements of a statistic or a histogram")
      ->type_name("INPUT");
  run.add_option("--ddof", request.ddof, "Make the divisor of var or stddev n - K")->type_name("K");
  run.add_flag("--descending", request.descending, "Sort from the largest");
  run.add_flag("--upper", request.upper, "Read the upper triangle in a triangular solve");
  run.add_flag("--side-right", request.side_right,
               "Make searchsorted put a value after its equals");
  run.add_option("--dtype", request.dtype, "Force the loop that gives this type, such as float32")
      ->type_name("T");
  run.add_option("--casting", request.casting,
                 "The conversions allowed: no, safe, same_kind (the default) or unsafe")
      ->type_name("C");
  run.footer(
      "Without -o the result is printed; beyond 1000 elements, only its edges.\n"
      "If a file's name looks like a number or an option, put ./ before it.\n"
      "Example: kufunc run hypot u.npy v.npy -o speed.npy");
}

}  // namespace

std::optional<Request> parse_request(std::vector<std::string> arguments) {
  check_command(arguments);
  Request request;
  CLI::App app("NumPy's universal functions, on Kokkos's default execution space.", "kufunc");
  app.set_version_flag("--version", "kufunc " KUFUNC_VERSION);
  app.require_subcommand(1);
  app.footer("The exit status is 1 after an error, and 2 after a mistake in the command line.");
  app.add_subcommand("list", "Name every function");
  CLI::App& info = *app.add_subcommand("info", "Show a ufunc's loops, signature and identity");
  info.add_option("NAME", request.name, "The ufunc")->required();
  CLI::App& run = *app.add_subcommand("run", "Apply a ufunc to .npy files and numbers");
  add_run_options(run, request);
  if (arguments.front() == "run") check_values(run, arguments);

  for (std::string& argument : arguments) {
    if (arguments.front() == "run" && needs_shield(argument)) argument.insert(0, 1, shield);
  }
  std::ranges::reverse(arguments);  // as CLI11 wants them
  try {
    app.parse(arguments);
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }

  if (info.parsed()) request.command = Request::Command::info;
  if (run.parsed()) request.command = Request::Command::run;
  unshield(request.name);
  unshield(request.casting);
  if (request.dtype) unshield(*request.dtype);
  if (request.weights) unshield(*request.weights);
  if (request.axis) unshield(*request.axis);
  std::ranges::for_each(request.inputs, unshield);
  std::ranges::for_each(request.outputs, unshield);
  return request;
}

}  // namespace kufunc::cli
