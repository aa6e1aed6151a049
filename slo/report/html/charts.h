#ifndef SLOPROBE_SLO_REPORT_HTML_CHARTS_H_
#define SLOPROBE_SLO_REPORT_HTML_CHARTS_H_

#include "slo/report/html/markup.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// The charts of one SLO, as inline SVG. Shape and height say all that colour does.

Html BurnDownChart(const SloReport& slo);
Html DaysChart(const SloReport& slo);
Html DaysLegend();

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_CHARTS_H_
