#ifndef SLOPROBE_SLO_REPORT_HTML_RELATION_TABLES_H_
#define SLOPROBE_SLO_REPORT_HTML_RELATION_TABLES_H_

#include "slo/report/html/markup.h"
#include "slo/report/report.h"

namespace sloprobe::slo {

// Each is a section of the report, and is empty where it would have no row.
Html MembersSection(const Report& report);
Html DependenciesSection(const Report& report);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_REPORT_HTML_RELATION_TABLES_H_
