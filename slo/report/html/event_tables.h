#ifndef SLOPROBE_SLO_REPORT_HTML_EVENT_TABLES_H_
#define SLOPROBE_SLO_REPORT_HTML_EVENT_TABLES_H_

#include "slo/report/html/markup.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// Each is a section of the report.

Html OutagesSection(const Report& report);
Html MaintenanceSection(const Report& report);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_EVENT_TABLES_H_
