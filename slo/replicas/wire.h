#ifndef SLOPROBE_SLO_REPLICAS_WIRE_H_
#define SLOPROBE_SLO_REPLICAS_WIRE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slo/replicas/copies.h"

namespace sloprobe::slo {

// How catalogs and copies pass between processes: as tagged fields, mostly in their stored form.
// Releases of different ages talk to each other, so a reader passes over what it does not know.

inline constexpr size_t kRemoteBatchSize = 100;

// An answer holds a catalog or copies.
struct CopyAnswer {
  void Add(CopyAnswer other);
  Catalog catalog;
  std::vector<HistoryCopy> copies;
  Absences absences;
};

// In as few messages as keep each within `most_bytes`.
std::vector<std::string> EncodeRequests(std::span<const CopyRequest> requests, size_t most_bytes);
// The same for a catalog, whose question has only names. With none it is one empty message.
std::vector<std::string> EncodeNames(std::span<const std::string> names, size_t most_bytes);
std::string EncodeCatalog(const Catalog& catalog, const Absences& absences);
// Each copy is cut down to what its request asked for.
std::string EncodeCopies(std::span<const CopyRequest> requests, std::span<const HistoryCopy> copies,
                         const Absences& absences);

// Both are absent if the bytes are bad.
std::optional<std::vector<CopyRequest>> DecodeRequests(std::string_view bytes);
std::optional<CopyAnswer> DecodeAnswer(std::string_view bytes);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_WIRE_H_
