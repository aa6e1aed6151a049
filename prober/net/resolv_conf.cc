#include "prober/net/resolv_conf.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "base/environment.h"
#include "base/text.h"

namespace sloprobe::prober {
namespace {

// The ranges are the C library's.
void ApplyResolverOptions(std::span<const std::string_view> options, ResolvConf& rules) {
  for (const std::string_view option : options) {
    if (option == "use-vc") rules.use_tcp = true;
    const std::vector<std::string_view> parts = Split(option, ':');
    const std::optional<int64_t> number = ParseInteger(parts.back());
    if (parts.size() != 2 || !number) continue;
    const auto within = [&](int64_t least, int64_t most) {
      return static_cast<int>(std::clamp(*number, least, most));
    };
    if (parts.front() == "ndots") rules.ndots = within(0, 15);
    if (parts.front() == "timeout") rules.timeout = std::chrono::seconds(within(1, 30));
    if (parts.front() == "attempts") rules.attempts = within(1, 5);
  }
}

}  // namespace

ResolverEnvironment ResolverEnvironment::OfThisProcess() {
  return {.local_domain = std::string(EnvironmentVariable("LOCALDOMAIN")),
          .options = std::string(EnvironmentVariable("RES_OPTIONS")),
          .host_name = HostName()};
}

ResolvConf ParseResolvConf(std::string_view resolv_conf, const ResolverEnvironment& environment) {
  ResolvConf rules;
  for (const std::string_view line : Split(resolv_conf, '\n')) {
    const std::vector<std::string_view> words = Words(line.substr(0, line.find_first_of("#;")));
    if (words.size() < 2) continue;
    const auto values = std::span(words).subspan(1);
    if (words.front() == "nameserver") rules.servers.emplace_back(values.front());
    if (words.front() == "search") rules.domains.assign(values.begin(), values.end());
    if (words.front() == "domain") rules.domains = {std::string(values.front())};
    if (words.front() == "options") ApplyResolverOptions(values, rules);
  }
  ApplyResolverOptions(Words(environment.options), rules);
  if (const auto local = Words(environment.local_domain); !local.empty()) {
    rules.domains.assign(local.begin(), local.end());
  }
  const size_t dot = environment.host_name.find('.');
  if (rules.domains.empty() && dot != std::string::npos) {
    rules.domains = {environment.host_name.substr(dot + 1)};
  }
  return rules;
}

}  // namespace sloprobe::prober
