#ifndef SLOPROBE_SLO_REPORT_HTML_SLO_VIEWS_H_
#define SLOPROBE_SLO_REPORT_HTML_SLO_VIEWS_H_

#include <span>

#include "slo/report/html/markup.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// A line for each SLO, which links to its card.
Html ResultsTable(const Report& report, std::span<const SloReport* const> slos);

// One SLO's result, figures, charts and latency.
Html SloCard(const Report& report, const SloReport& slo);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_SLO_VIEWS_H_
