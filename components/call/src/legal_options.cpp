#include <kufunc/call/legal_options.hpp>
#include <kufunc/core/errors.hpp>
#include <kufunc/core/text.hpp>

#include <array>
#include <string>

namespace kufunc::detail {
namespace {

/// Formats as "2 inputs, out, axis".
std::string spell_arguments(const CallSummary& call) {
  constexpr auto names = std::to_array<std::string_view>({"",
                                                          "out",
                                                          "where",
                                                          "dtype",
                                                          "casting",
                                                          "no_copy",
                                                          "unchecked",
                                                          "axis",
                                                          "all_axes",
                                                          "axes",
                                                          "keepdims",
                                                          "team_size",
                                                          "initial",
                                                          "include_initial",
                                                          "reproducible",
                                                          "skip_nan",
                                                          "weights",
                                                          "ddof",
                                                          "rtol",
                                                          "atol",
                                                          "equal_nan",
                                                          "decimals",
                                                          "count",
                                                          "descending",
                                                          "side",
                                                          "upper",
                                                          "over"});
  static_assert(names.size() == static_cast<std::size_t>(Option::ranks) + 1);
  std::string text = counted(call.input_count, "input");
  for (std::size_t option = 0; option < names.size(); ++option) {
    if (call.has(static_cast<Option>(option))) text += concat(", ", names[option]);
  }
  return text;
}

template <class Error>
void require(bool holds, std::string_view name, const CallSummary& call, std::string_view rule) {
  if (!holds) throw Error(concat(name, ": ", rule, " It was given ", spell_arguments(call), "."));
}

}  // namespace

// NOLINTNEXTLINE(readability-function-cognitive-complexity): the table is a flat list
void check_options(std::string_view name, const CallSummary& call) {
  using enum Option;
#define KUFUNC_RUN_TIME_RULE(condition, Error, sentence) \
  require<Error>(condition, name, call, sentence);
  KUFUNC_OPTION_RULES(KUFUNC_RUN_TIME_RULE)
#undef KUFUNC_RUN_TIME_RULE
}

}  // namespace kufunc::detail
