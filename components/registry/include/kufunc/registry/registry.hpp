#pragma once

#include <kufunc/core/spelling.hpp>
#include <kufunc/core/text.hpp>
#include <kufunc/registry/any_ufunc.hpp>
#include <kufunc/registry/detail/erase.hpp>

#include <Kokkos_Core.hpp>

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kufunc {

/// Ufuncs by name, for programs that learn the function and the dtypes when they run. Several
/// threads may read a registry and call its entries, as long as none adds to it.
template <class ExecutionSpace = Kokkos::DefaultExecutionSpace>
class Registry {
 public:
  using Entry = AnyUfunc<ExecutionSpace>;

  /// Compiles all the ufunc's loops. Throws ValueError if its name is taken.
  template <class Function>
  Registry& add(const Function& function) {
    if constexpr (detail::lists_loops(static_cast<const Function*>(nullptr)))
      add(Entry(detail::erase<ExecutionSpace>(function)));
    return *this;
  }

  Registry& add(const Entry& entry) { return insert(entry.name(), entry); }

  /// Gives an entry a second name.
  Registry& add_alias(std::string_view alias, std::string_view name) {
    return insert(alias, at(name));
  }

  bool contains(std::string_view name) const { return entries_.contains(name); }

  /// Throws ValueError, with the nearest name if there is one.
  const Entry& at(std::string_view name) const {
    const auto found = entries_.find(name);
    if (found != entries_.end()) return found->second;
    std::vector<std::string_view> known;
    known.reserve(entries_.size());
    for (const auto& entry : entries_) known.push_back(entry.first);
    throw ValueError(
        detail::concat("no ufunc is named \"", name, "\"", detail::did_you_mean(name, known)));
  }

  /// The entries' names in alphabetical order, without aliases.
  std::vector<std::string> names() const { return list(false); }
  std::vector<std::string> aliases() const { return list(true); }

 private:
  std::vector<std::string> list(bool of_aliases) const {
    std::vector<std::string> names;
    for (const auto& [name, entry] : entries_) {
      if ((name != entry.name()) == of_aliases) names.push_back(name);
    }
    return names;
  }

  Registry& insert(std::string_view name, const Entry& entry) {
    if (!entries_.emplace(name, entry).second) {
      throw ValueError(detail::concat("the registry already has a ufunc named \"", name, "\""));
    }
    return *this;
  }

  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace kufunc
