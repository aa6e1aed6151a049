#ifndef SLOPROBE_EXPORTER_BLACKBOX_HISTORY_PAGES_H_
#define SLOPROBE_EXPORTER_BLACKBOX_HISTORY_PAGES_H_

#include "exporter/blackbox/probe_history.h"
#include "exporter/server/message.h"

namespace sloprobe::exporter {

// /logs: the debug text of one call, by `id`, or the newest by `target` and perhaps `module`.
Response AnswerLogs(const ProbeHistory& history, const Request& request);

// /probes: a table of the calls, each with a link to its log.
Response AnswerProbesPage(const ProbeHistory& history);
// /probes.css
Response AnswerProbesStyle();

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_HISTORY_PAGES_H_
