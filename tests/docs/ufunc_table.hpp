#pragma once

#include <kufunc/kufunc.hpp>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "claims.hpp"

// The table of docs/builtins.md.
namespace docs {

inline void append(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

/// Names a whole kind by one word.
inline std::string describe(const std::set<ku::DType>& dtypes) {
  using enum ku::DType;
  if (dtypes.size() == ku::all_dtypes.size()) return "all";
  const std::pair<const char*, std::set<ku::DType>> kinds[]{
      {"bool", {bool_}},
      {"integers", {int8, uint8, int16, uint16, int32, uint32, int64, uint64}},
      {"reals", {float16, float32, float64}},
      {"complex", {complex64, complex128}}};
  std::string text;
  for (const auto& [word, kind] : kinds) {
    if (std::ranges::includes(dtypes, kind)) {
      append(text, word);
      continue;
    }
    for (const ku::DType dtype : kind) {
      if (dtypes.contains(dtype)) append(text, ku::to_string(dtype));
    }
  }
  return text;
}

/// All of a function's row but its names.
inline std::string describe(const ku::AnyUfunc<>& ufunc) {
  std::set<ku::DType> inputs;
  std::set<ku::DType> outputs;
  bool keeps_type = true;
  for (const ku::LoopDTypes& loop : ufunc.loops()) {
    inputs.insert(loop.inputs.begin(), loop.inputs.end());
    outputs.insert(loop.outputs.begin(), loop.outputs.end());
    for (const ku::DType output : loop.outputs) keeps_type &= output == loop.inputs.front();
  }
  const auto& identity = ufunc.identity();
  const char* const without_identity = ufunc.is_reorderable() ? "none, but reorderable" : "";
  return "`" + ufunc.signature() + "` | " + describe(inputs) + " | " +
         (keeps_type ? "as input 0" : describe(outputs)) + " | " +
         (identity ? show(identity->value<double>()) : without_identity);
}

inline std::string names_of(const std::string& name) {
  std::string aliases;
  for (const auto& alias : ku::detail::builtin_aliases()) {
    if (alias.target == name) append(aliases, "`" + std::string(alias.name) + "`");
  }
  return "`" + name + "`" + (aliases.empty() ? "" : " (" + aliases + ")");
}

/// Functions that differ only in name share a row.
inline std::string ufunc_table() {
  std::map<std::string, std::string> names_by_description;
  for (const std::string& name : ku::builtins().names()) {
    const auto& entry = ku::builtins().at(name);
    if (!entry.is_routine()) append(names_by_description[describe(entry)], names_of(name));
  }

  std::string table = "| Names | Signature | Inputs of its loops | Results | Identity |\n";
  table += "|---|---|---|---|---|\n";
  for (const auto& [description, names] : names_by_description)
    table.append("| ").append(names).append(" | ").append(description).append(" |\n");
  return table;
}

}  // namespace docs
