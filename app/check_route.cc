#include "app/check_route.h"

#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "app/check_composite.h"
#include "app/check_requests.h"
#include "app/check_result.h"
#include "app/run_rounds.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/status.h"
#include "base/text.h"
#include "config/make_target.h"
#include "config/request_rules.h"
#include "exporter/api_response.h"
#include "exporter/fleet/peer_status_routes.h"
#include "exporter/status/own_answers.h"

namespace sloprobe::app {
namespace {

using exporter::Json;

// It comes as a JSON body, since a URL to check may hold a secret that no access log should.
struct CheckQuestion {
  std::string target;
  std::string module;
  std::string format;
  bool colour = false;
};

absl::StatusOr<CheckQuestion> ReadCheckQuestion(const exporter::Request& request) {
  try {
    const Json body = Json::parse(request.body);
    return CheckQuestion{body.at("target"), body.value("module", ""), body.value("format", "text"),
                         body.value("colour", false)};
  } catch (const Json::exception&) {
    return Invalid(R"(the body must be such as {{"target": "checkout"}})");
  }
}

exporter::Response CheckHere(const std::shared_ptr<const config::Target>& target,
                             const CheckQuestion& question, const CheckParts& parts) {
  const CheckResult check = CheckResult::Of(
      *target,
      std::move(RunRounds(parts.engine, *parts.monitor.config(), {target}, parts.discovery.view())
                    .front()));
  const std::string output =
      question.format == "json" ? FormatCheckJson(check) : FormatCheckText(check, question.colour);
  return exporter::JsonResponse(
      {{"output", output}, {"exit_code", check.exit_code()}, {"host", HostName()}});
}

// With no host, since nothing was probed.
template <typename Check>
exporter::Response UnprobedAnswer(const Check& check, const CheckQuestion& question) {
  return exporter::JsonResponse(
      {{"output", question.format == "json" ? check.Json() : check.Text()},
       {"exit_code", check.exit_code()}});
}

exporter::Response CheckTracked(const exporter::Request& request, const CheckParts& parts) {
  const absl::StatusOr<CheckQuestion> question = ReadCheckQuestion(request);
  if (!question.ok()) return exporter::ApiError(question.status());
  if (const auto listed = parts.directory.Find(question->target);
      listed && listed->listing->is_composite()) {
    const CompositeCheck check = CompositeCheck::Of(*listed->history->Lock());
    return UnprobedAnswer(check, *question);
  }
  const auto tracked = parts.monitor.Find(question->target);
  if (!tracked) return exporter::ApiError(exporter::NotTracked(RedactUrl(question->target)));
  if (!question->module.empty()) {
    return exporter::ApiError(Invalid(
        "--module: a server probes {} only as it is configured; give a URL", tracked->name()));
  }
  return CheckHere(tracked->target(), *question, parts);
}

// As an adopted target, it gets the guards of `on_demand`, and no credentials from `defaults`.
exporter::Response CheckUrl(const CheckQuestion& question, const CheckParts& parts) {
  const std::shared_ptr<const config::Config> config = parts.monitor.config();
  absl::StatusOr<config::Target> target =
      config::MakeTarget(*config, {.source = config::TargetSource::kAdopted,
                                   .url = question.target,
                                   .module = question.module});
  if (!target.ok()) return exporter::ApiError(Invalid("{}", Message(target.status())));
  if (!config->modules.contains(target->module->name)) {
    return exporter::ApiError(
        Invalid("the server's /probe has no module {}; choose one with --module",
                Quote(target->module->name)));
  }
  return CheckHere(std::make_shared<const config::Target>(*std::move(target)), question, parts);
}

exporter::Response AnswerCheck(const exporter::Request& request, const CheckParts& parts) {
  const absl::StatusOr<CheckQuestion> question = ReadCheckQuestion(request);
  if (!question.ok()) return exporter::ApiError(question.status());
  const std::shared_ptr<const config::Config> config = parts.monitor.config();
  if (const auto slo = config::FindRequestSlo(parts.requests.slos(), question->target);
      slo && config->prometheus) {
    const RequestCheck check =
        RequestCheck::Run(*config->prometheus, *slo, question->target, SystemClock().Now());
    return UnprobedAnswer(check, *question);
  }
  const std::unique_ptr<exporter::Conversation> fleet = parts.fleet.CallRoll();
  const absl::StatusOr<exporter::Response> answer =
      exporter::AskOwner(*fleet, question->target, {.route = "check", .body = request.body},
                         R"("exit_code":)", kLongestRemoteCheck);
  if (answer.ok()) return exporter::PageResponse("application/json", answer->body);
  const bool is_a_name =
      absl::IsInvalidArgument(answer.status()) || parts.monitor.Knows(question->target);
  return is_a_name ? exporter::ApiError(answer.status()) : CheckUrl(*question, parts);
}

}  // namespace

void AddCheckRoutes(exporter::Router& router, const CheckParts& parts) {
  router.Add(std::string(kCheckPath), exporter::Pace::kCheck,
             [parts](const exporter::Request& request) { return AnswerCheck(request, parts); });
  parts.fleet.AddPeerRoute(
      router, "check", exporter::Pace::kPeerCheck,
      [parts](const exporter::Request& request) { return CheckTracked(request, parts); });
}

}  // namespace sloprobe::app
