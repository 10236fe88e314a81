#include <kufunc/core/text.hpp>
#include <kufunc/types/casting.hpp>

namespace kufunc {

Casting parse_casting(std::string_view name) {
  constexpr std::array rules{Casting::no, Casting::safe, Casting::same_kind, Casting::unsafe};
  for (const Casting rule : rules) {
    if (to_string(rule) == name) return rule;
  }
  throw ValueError(detail::concat("\"", name, "\" is not a casting rule; the rules are ",
                                  detail::comma_separated(rules)));
}

}  // namespace kufunc
