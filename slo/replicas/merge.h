#ifndef SLOPROBE_SLO_REPLICAS_MERGE_H_
#define SLOPROBE_SLO_REPLICAS_MERGE_H_

#include <vector>

#include "slo/history.h"
#include "slo/replicas/copies.h"
#include "slo/replicas/vote.h"

namespace sloprobe::slo {

struct MergedHistory {
  History history;
  ByIndicator<std::vector<TimeRange>> disputed;
};

// One history from the copies that `request` brought, in the order of SortCopies. It is judged by
// `rules`. A lone copy stays as it is. Of several, the verdicts are those of a Vote, the outages
// are found anew with the causes that the copies give, and the durations are pooled.
MergedHistory MergeCopies(const CopyRequest& request, std::vector<HistoryCopy> copies, Rules rules,
                          Quorum quorum);

// The part of a history that answers `request`.
HistoryRecord ExcerptFor(const CopyRequest& request, const History& history);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPLICAS_MERGE_H_
