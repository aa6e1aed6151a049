#include "prober/http/judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/text.h"

namespace sloprobe::prober::http {
namespace {

using Rule = Finding::Rule;

template <typename... Args>
Finding Failed(FailureReason reason, Rule rule, fmt::format_string<Args...> format,
               Args&&... args) {
  return {Fault{reason, fmt::format(format, std::forward<Args>(args)...)}, rule};
}

std::string DescribeStatuses(const std::vector<int>& valid) {
  if (valid.empty()) return "2xx";
  const bool is_run = valid.size() > 3 && std::ranges::adjacent_find(valid, [](int a, int b) {
                                            return b != a + 1;
                                          }) == valid.end();
  return is_run ? fmt::format("{} to {}", valid.front(), valid.back())
                : fmt::format("{}", fmt::join(valid, " or "));
}

Finding JudgeStatus(const std::vector<int>& valid, int status) {
  if (valid.empty() ? status / 100 == 2 : std::ranges::count(valid, status) > 0) return {};
  return Failed(FailureReason::kStatus, Rule::kOther, "status {}, expected {}", status,
                DescribeStatuses(valid));
}

// Never quotes a value, which may be a session's cookie.
Finding JudgeHeaders(const std::vector<config::HeaderRule>& rules, bool must_match,
                     const ResponseHead& head) {
  for (const config::HeaderRule& rule : rules) {
    const std::vector<std::string_view> values = head.Values(rule.header);
    if (values.empty()) {
      if (rule.allow_missing) continue;
      return Failed(FailureReason::kHeader, Rule::kRegex, "the {} header is missing", rule.header);
    }
    const auto matches = [&](std::string_view value) { return rule.pattern.FoundIn(value); };
    if (std::ranges::any_of(values, matches) != must_match) {
      return Failed(FailureReason::kHeader, Rule::kRegex, "the {} header {} {}", rule.header,
                    must_match ? "does not match" : "matches", Quote(rule.pattern.expression()));
    }
  }
  return {};
}

Finding JudgePatterns(const std::vector<config::Pattern>& patterns, bool must_match,
                      std::string_view body) {
  for (const config::Pattern& pattern : patterns) {
    if (pattern.FoundIn(body) == must_match) continue;
    return Failed(FailureReason::kBody, Rule::kRegex, "the body {} {}",
                  must_match ? "does not match" : "matches", Quote(pattern.expression()));
  }
  return {};
}

Finding JudgeJson(const config::cel::Program* program, bool must_match, std::string_view body) {
  if (program == nullptr) return {};
  const std::string_view key =
      must_match ? "fail_if_body_json_not_matches_cel" : "fail_if_body_json_matches_cel";
  const absl::StatusOr<bool> matches = program->Evaluate(body);
  if (!matches.ok()) {
    return Failed(FailureReason::kBody, Rule::kCel, "{}: {}", key, Message(matches.status()));
  }
  if (*matches == must_match) return {};
  return Failed(FailureReason::kBody, Rule::kCel, "the expression of {} is {}", key, *matches);
}

bool HasPatterns(const config::HttpProbe& module) {
  return !module.fail_if_body_matches.empty() || !module.fail_if_body_not_matches.empty();
}

}  // namespace

Finding JudgeHead(const config::HttpProbe& module, const ResponseHead& head) {
  Finding finding = JudgeStatus(module.valid_status_codes, head.status());
  if (!finding.fault) finding = JudgeHeaders(module.fail_if_header_matches, false, head);
  if (!finding.fault) finding = JudgeHeaders(module.fail_if_header_not_matches, true, head);
  return finding;
}

bool HasBodyRules(const config::HttpProbe& module) {
  return HasPatterns(module) || module.fail_if_json_matches || module.fail_if_json_not_matches;
}

Finding JudgeBody(const config::HttpProbe& module, std::string_view body) {
  Finding finding = JudgePatterns(module.fail_if_body_matches, false, body);
  if (!finding.fault) finding = JudgePatterns(module.fail_if_body_not_matches, true, body);
  if (!finding.fault) finding = JudgeJson(module.fail_if_json_matches.get(), false, body);
  if (!finding.fault) finding = JudgeJson(module.fail_if_json_not_matches.get(), true, body);
  return finding;
}

size_t StepsToMatchBody(const config::HttpProbe& module, size_t bytes) {
  return bytes *
         (TotalSize(module.fail_if_body_matches) + TotalSize(module.fail_if_body_not_matches));
}

Finding JudgeUnreadBody(const config::HttpProbe& module, Fault fault) {
  if (!HasBodyRules(module)) return {std::move(fault)};
  return {std::move(fault), HasPatterns(module) ? Rule::kRegex : Rule::kCel};
}

Finding JudgeConnection(const config::HttpProbe& module, double version, bool tls) {
  if (const std::vector<std::string>& valid = module.valid_http_versions; !valid.empty()) {
    const std::string name = fmt::format("HTTP/{:.1f}", version);
    if (std::ranges::count(valid, name) == 0) {
      return Failed(FailureReason::kProtocol, Rule::kOther, "the response is {}, expected {}", name,
                    fmt::join(valid, " or "));
    }
  }
  if (tls ? module.fail_if_ssl : module.fail_if_not_ssl) {
    return Failed(FailureReason::kTls, Rule::kOther, "the response came {} TLS, and {} is set",
                  tls ? "over" : "without", tls ? "fail_if_ssl" : "fail_if_not_ssl");
  }
  return {};
}

}  // namespace sloprobe::prober::http
