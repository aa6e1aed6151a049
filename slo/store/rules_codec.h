#ifndef SLOPROBE_SLO_STORE_RULES_CODEC_H_
#define SLOPROBE_SLO_STORE_RULES_CODEC_H_

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "slo/history.h"
#include "slo/maintenance_window.h"
#include "slo/store/bytes.h"

// The stored form of what came from the configuration. A reader that meets bad bytes fails `in`.
namespace sloprobe::slo {

// Policies by their stored form, so that loaded histories share them as configured ones do.
using PolicyPool = std::map<std::string, std::shared_ptr<const Policy>, std::less<>>;

// All but `maintenance`.
void WriteRules(const Rules& rules, ByteWriter& out);
Rules ReadRules(ByteReader& in, PolicyPool& policies);

void WriteWindows(std::span<const MaintenanceWindow> windows, ByteWriter& out);
std::vector<MaintenanceWindow> ReadWindows(ByteReader& in);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_RULES_CODEC_H_
