#ifndef SLOPROBE_SLO_REPORT_HTML_PHRASES_H_
#define SLOPROBE_SLO_REPORT_HTML_PHRASES_H_

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "base/time.h"
#include "slo/report/report.h"
#include "slo/report/span.h"

namespace sloprobe::slo {

// The HTML report's own wording, which has room to be as plain as the status page's.

// "1 outage", "2 outages".
std::string Counted(size_t count, std::string_view noun);
// "1d 2h 55m".
std::string LengthText(Millis length);
// Why `slos`, which have no result, have none.
std::string_view WhyNoResult(std::span<const SloReport> slos);
// As SpanName, but "last 30d" and "this month (UTC)".
std::string SpanText(const Span& span);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_PHRASES_H_
