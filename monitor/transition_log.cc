#include "monitor/transition_log.h"

#include "base/log.h"

namespace sloprobe::monitor {

void LogTransitions(const std::string& name, const slo::Transitions& changes,
                    std::string_view reason, std::string_view last_verdict) {
  if (changes.up == true) Log(LogLevel::kInfo, "target is up", {{"target", name}});
  if (changes.up == false) {
    Log(LogLevel::kWarn, "target is down",
        {{"target", name}, {"reason", reason}, {"error", last_verdict}});
  }
  for (const slo::AlertChange& alert : changes.alerts) {
    const LogField slo("slo", Name(alert.indicator));
    const LogField severity("severity", Name(alert.severity));
    if (alert.firing && last_verdict.empty()) {
      Log(LogLevel::kWarn, "alert is firing", {{"target", name}, slo, severity});
    } else if (alert.firing) {
      Log(LogLevel::kWarn, "alert is firing",
          {{"target", name}, slo, severity, {"last_probe", last_verdict}});
    } else {
      Log(LogLevel::kInfo, "alert cleared", {{"target", name}, slo, severity});
    }
  }
}

}  // namespace sloprobe::monitor
