#include "prober/client/exec_plugin.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <chrono>
#include <cstddef>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/status.h"
#include "base/text.h"
#include "prober/client/subprocess.h"

namespace sloprobe::prober {
namespace {

constexpr Duration kPluginTimeout = std::chrono::seconds(30);
constexpr Duration kLoginTimeout = std::chrono::minutes(5);  // A person may have to find a phone.
constexpr size_t kQuotedErrorBytes = 600;

Subprocess PluginProcess(const config::ExecPlugin& plugin, bool interactive) {
  Subprocess process = {.arguments = {plugin.command},
                        .shares_terminal = interactive,
                        .timeout = interactive ? kLoginTimeout : kPluginTimeout};
  process.arguments.insert(process.arguments.end(), plugin.args.begin(), plugin.args.end());
  for (const auto& [name, value] : plugin.env) process.environment[name] = value.Reveal();

  nlohmann::json request = {{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  request["spec"]["interactive"] = interactive;
  if (!plugin.cluster_info.empty()) {
    request["spec"]["cluster"] = nlohmann::json::parse(plugin.cluster_info.Reveal());
  }
  process.environment["KUBERNETES_EXEC_INFO"] = request.dump();
  return process;
}

// Null if `object` is none or lacks the key.
nlohmann::json AnswerField(const nlohmann::json& object, const char* key) {
  return object.contains(key) ? object[key] : nlohmann::json();
}

std::string AnswerText(const nlohmann::json& object, const char* key) {
  const nlohmann::json value = AnswerField(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

absl::StatusOr<ExecCredential> ReadAnswer(const nlohmann::json& answer, std::string_view version) {
  if (AnswerText(answer, "kind") != "ExecCredential") {
    return Invalid("did not print an ExecCredential in JSON");
  }
  if (AnswerText(answer, "apiVersion") != version) {
    return Invalid("did not answer in {}, the apiVersion that the kubeconfig gives", version);
  }
  const nlohmann::json status = AnswerField(answer, "status");
  const absl::StatusOr<Secret> token = config::ToBearerToken(AnswerText(status, "token"));
  if (!token.ok()) return Invalid("gave an unusable answer: {}", Message(token.status()));
  ExecCredential credential = {*token, AnswerText(status, "clientCertificateData"),
                               Secret(AnswerText(status, "clientKeyData"))};
  if (credential.client_cert.empty() != credential.client_key.empty()) {
    return Invalid("gave only one of a client certificate and its key");
  }
  if (credential.token.empty() && credential.client_cert.empty()) {
    return Invalid("gave neither a token nor a client certificate");
  }
  if (AnswerField(status, "expirationTimestamp").is_null()) return credential;
  const absl::StatusOr<WallTime> expires = ParseTime(AnswerText(status, "expirationTimestamp"));
  if (!expires.ok()) return Invalid("gave an expirationTimestamp that is not RFC 3339");
  credential.expires = *expires;
  return credential;
}

// A plugin that is being debugged may print its secrets, and our errors go to the log.
std::string WithoutSecrets(std::string text, const config::ExecPlugin& plugin,
                           const nlohmann::json& answer) {
  static const RE2 kSecretName("(?i)secret|token|password|key");
  static const RE2 kAnnounced(R"re((?i)(\bbearer +|token"? *=|token" *: *")[^\s"]+)re");
  static const RE2 kLongWord(R"([\w+=-]{40,})");
  const std::string mask(kMaskedSecret);
  const auto hide = [&](const std::string& secret) {
    if (!secret.empty()) absl::StrReplaceAll({{secret, mask}}, &text);
  };
  hide(AnswerText(AnswerField(answer, "status"), "token"));
  hide(AnswerText(AnswerField(answer, "status"), "clientKeyData"));
  for (const auto& [name, value] : plugin.env) {
    if (RE2::PartialMatch(name, kSecretName)) hide(value.Reveal());
  }
  RE2::GlobalReplace(&text, kAnnounced, "\\1" + mask);
  RE2::GlobalReplace(&text, kLongWord, mask);
  return text;
}

}  // namespace

absl::StatusOr<ExecCredential> RunExecPlugin(const config::ExecPlugin& plugin, bool interactive,
                                             const std::stop_token& stop) {
  const SubprocessResult result = RunSubprocess(PluginProcess(plugin, interactive), stop);
  // Copying a value recurses, so what lies deeper than any field of ours is left out.
  const auto shallow = [](int depth, auto /*event*/, auto& /*value*/) { return depth <= 2; };
  const auto answer = nlohmann::json::parse(result.output, shallow, /*allow_exceptions=*/false);
  absl::StatusOr<ExecCredential> credential =
      result.status.ok() ? ReadAnswer(answer, plugin.api_version) : result.status;
  if (credential.ok()) return credential;

  std::string message = fmt::format("the credential plugin {} {}", Quote(plugin.command),
                                    Message(credential.status()));
  if (absl::IsNotFound(result.status) && !plugin.install_hint.empty()) {
    message += "; the kubeconfig says " + Quote(plugin.install_hint);
  }
  std::string errors = WithoutSecrets(std::string(Trim(result.errors)), plugin, answer);
  if (errors.size() > kQuotedErrorBytes)
    errors.replace(0, errors.size() - kQuotedErrorBytes, "...");
  if (!errors.empty()) message += ": " + Quote(errors);
  return absl::Status(credential.status().code(), message);
}

}  // namespace sloprobe::prober
