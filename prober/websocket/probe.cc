#include "prober/websocket/probe.h"

#include <optional>
#include <string>
#include <utility>

#include "base/clock.h"
#include "base/http_text.h"
#include "base/status.h"
#include "base/text.h"
#include "base/url.h"
#include "prober/http/request.h"
#include "prober/stream/stream.h"
#include "prober/tcp/captures.h"
#include "prober/websocket/channel.h"

namespace sloprobe::prober {
namespace {

absl::StatusOr<Url> ParseWebsocketUrl(std::string_view target) {
  absl::StatusOr<Url> url = Url::Parse(target);
  if (url.ok() && url->scheme != "ws" && url->scheme != "wss") {
    return Invalid("the target must start with ws:// or wss://");
  }
  return url;
}

// The upgrade is an HTTP request, with the same rules for headers and credentials.
absl::StatusOr<http::Request> UpgradeRequest(ProbeContext& context,
                                             const config::WebsocketProbe& module, const Url& url) {
  const config::HttpProbe as_http{.client = module.client, .headers = module.headers};
  const absl::StatusOr<http::Plan> plan =
      http::MakePlan(as_http, url, context.request().hostname, context.network().files);
  if (!plan.ok()) return plan.status();
  http::Request request = http::BuildRequest(as_http, *plan, {.url = url}, /*cookies=*/"");
  request.fields.push_back({"Host", request.host});
  for (const http::Field& field : request.fields) {
    if (!IsHeaderValue(field.value) ||
        field.name.size() + field.value.size() > WebsocketChannel::kMaxHeaderBytes) {
      return Invalid("the {} header is too long or has a control character", Quote(field.name));
    }
  }
  return request;
}

class Conversation final : public Probe {
 public:
  Conversation(ProbeContext& context, const config::WebsocketProbe& module)
      : context_(context),
        module_(module),
        details_(context.result().details.emplace<WebsocketDetails>()),
        stream_(context) {}

  void Start() override {
    absl::StatusOr<Url> url = ParseWebsocketUrl(context_.request().target.Reveal());
    if (!url.ok()) {
      context_.Fail(FailureReason::kProtocol, Message(url.status()));
      return;
    }
    details_.target_parsed = true;
    absl::StatusOr<http::Request> request = UpgradeRequest(context_, module_, *url);
    if (!request.ok()) {
      context_.Unusable(request.status());
      return;
    }
    request_ = *std::move(request);
    context_.Resolve(url->host, module_.address, [this](const IpAddress& address) {
      stream_.Connect(Stream::Transport::kTcp, {address, context_.PortOr(request_.url.port())},
                      std::nullopt, [this] { OnConnected(); });
    });
  }

  std::string OnDeadline() override {
    return stream_.OnDeadline(details_.upgraded ? fmt::format("in step {}", steps_begun_)
                                                : "waiting for the upgrade");
  }

 private:
  const config::DialogueStep& step() const { return module_.steps[steps_begun_ - 1]; }

  void OnConnected() {
    if (request_.url.secure()) {
      stream_.StartTls(module_.client.tls, request_.tls_name, Phase::kProcessing,
                       [this] { Upgrade(); });
    } else {
      Upgrade();
    }
  }

  void Upgrade() {
    phase_started_ = SystemClock().Steady();
    channel_.emplace(context_, stream_).Upgrade(request_, details_.status_code, [this] {
      context_.Log("upgraded the connection");
      details_.upgraded = true;
      EndPhase(Phase::kProcessing);
      NextStep();
    });
  }

  void EndPhase(Phase phase) {
    const SteadyTime now = SystemClock().Steady();
    context_.result().phases.Add(phase, now - std::exchange(phase_started_, now));
  }

  void NextStep() {
    // As in blackbox_exporter, a step that fails in any way leaves this set.
    details_.failed_due_to_regex = steps_begun_ < module_.steps.size();
    if (steps_begun_ == module_.steps.size()) {
      if (steps_begun_ > 0) EndPhase(Phase::kTransfer);
      channel_->SayGoodbye();
      context_.Succeed();
      return;
    }
    ++steps_begun_;
    if (step().expect) {
      channel_->Receive([this](std::string_view message) { Check(message); });
    } else {
      Send(step().send.Reveal());
    }
  }

  void Check(std::string_view message) {
    const auto captures = std::make_shared<std::optional<Captures>>();
    context_.Compute(
        {message.size() * step().expect->size()},
        [captures, text = std::string(message), &pattern = *step().expect] {
          *captures = Captures::Find(pattern, text);
        },
        [this, captures] { OnChecked(*captures); });
  }

  void OnChecked(const std::optional<Captures>& captures) {
    if (captures) {
      Send(captures->Expand(step().send.Reveal()));
      return;
    }
    // The message is not shown, since it may repeat a secret.
    context_.Fail(FailureReason::kBody,
                  fmt::format("step {}: the message does not match {}", steps_begun_,
                              Quote(step().expect->expression())));
  }

  void Send(std::string text) {
    if (text.empty()) {
      NextStep();
      return;
    }
    context_.Log("step {} sends {} bytes", steps_begun_, text.size());
    channel_->SendText(std::move(text), [this] { NextStep(); });
  }

  ProbeContext& context_;
  const config::WebsocketProbe& module_;
  WebsocketDetails& details_;
  http::Request request_;
  Stream stream_;
  std::optional<WebsocketChannel> channel_;
  size_t steps_begun_ = 0;
  SteadyTime phase_started_;
};

}  // namespace

std::unique_ptr<Probe> MakeProbe(ProbeContext& context, const config::WebsocketProbe& module) {
  return std::make_unique<Conversation>(context, module);
}

absl::StatusOr<HostPort> ParseTarget(const config::WebsocketProbe& /*module*/,
                                     std::string_view target) {
  const absl::StatusOr<Url> url = ParseWebsocketUrl(target);
  if (!url.ok()) return url.status();
  return HostPort{url->host, url->port()};
}

}  // namespace sloprobe::prober
