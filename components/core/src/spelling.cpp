#include <kufunc/core/spelling.hpp>
#include <kufunc/core/text.hpp>

#include <algorithm>
#include <cctype>
#include <vector>

namespace kufunc::detail {
namespace {

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = distance[i][j];
      best = i + j;
      if (i == 0 || j == 0) continue;
      best = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                       distance[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        best = std::min(best, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

}  // namespace

std::string did_you_mean(std::string_view given, std::span<const std::string_view> known) {
  std::string_view nearest;
  std::size_t too_far = std::max<std::size_t>(given.size() / 3, 1) + 1;
  for (const std::string_view name : known) {
    if (given.size() >= name.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(given, name); distance < too_far) {
      too_far = distance;
      nearest = name;
    }
  }
  return nearest.empty() ? "" : concat("; did you mean \"", nearest, "\"?");
}

}  // namespace kufunc::detail
