#include "base/nearest.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "base/text.h"

namespace sloprobe {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours.
size_t CountEdits(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before.swap(last);
    last.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view Nearest(std::string_view typed, std::span<const std::string_view> candidates) {
  const std::string lower = ToLower(typed);
  std::string_view nearest;
  size_t limit = std::clamp<size_t>(typed.size() / 3, 1, 3) + 1;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() >= typed.size() + limit || typed.size() >= candidate.size() + limit) {
      continue;
    }
    if (const size_t edits = CountEdits(lower, ToLower(candidate)); edits < limit) {
      nearest = candidate;
      limit = edits;
    }
  }
  return nearest;
}

std::string DidYouMean(std::string_view typed, std::span<const std::string_view> candidates) {
  const std::string_view near = Nearest(typed, candidates);
  return near.empty() ? "" : "; did you mean " + Quote(near) + "?";
}

}  // namespace sloprobe
