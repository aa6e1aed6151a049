#include "config/kubeconfig.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/status.h"
#include "base/text.h"
#include "config/yaml/parse.h"
#include "config/yaml/reader.h"

namespace sloprobe::config {
namespace {

using ClusterJson = nlohmann::json;

constexpr std::string_view kExecV1 = "client.authentication.k8s.io/v1";
constexpr std::string_view kExecV1Beta1 = "client.authentication.k8s.io/v1beta1";

// A relative path starts at the folder of the file that gives it.
std::string KubeconfigPath(const yaml::Value& path) {
  return std::filesystem::path(path.place().file).parent_path() / path.Word();
}

std::string KubeconfigFile(const yaml::Value& path) {
  if (path.Word().empty()) return "";
  const absl::StatusOr<std::string> text = ReadFile(KubeconfigPath(path));
  return path.Check(text.status()) ? *text : "";
}

// The contents that `map` gives in base64 under `data_key`, else as a file under `file_key`.
std::string KubeconfigContents(const yaml::Value& map, std::string_view data_key,
                               std::string_view file_key) {
  const yaml::Value data = map[data_key];
  if (data.Word().empty()) return KubeconfigFile(map[file_key]);
  std::string decoded;
  if (!absl::Base64Unescape(std::string(data.Word()), &decoded)) data.Error("it is not base64");
  return decoded;
}

// A node does not tell whether it was quoted, so all but true and false is taken for text.
ClusterJson ExtensionJson(const yaml::Node& node) {
  if (node.is_null()) return nullptr;
  if (node.text() == "true" || node.text() == "false") return node.text() == "true";
  if (node.is_scalar()) return node.text();
  ClusterJson json = node.is_list() ? ClusterJson::array() : ClusterJson::object();
  for (const yaml::Node* item : node.items()) json.push_back(ExtensionJson(*item));
  for (const yaml::Entry& entry : node.entries()) {
    json[std::string(entry.name())] = ExtensionJson(*entry.value);
  }
  return json;
}

// The `spec.cluster` of an ExecCredential.
Secret ClusterInfo(const yaml::Value& cluster, const ClusterAccess& access) {
  ClusterJson info = {{"server", cluster["server"].Word()}, {"config", nullptr}};
  if (!access.tls_server_name.empty()) info["tls-server-name"] = access.tls_server_name;
  if (access.insecure_skip_verify) info["insecure-skip-tls-verify"] = true;
  if (!access.ca.empty()) info["certificate-authority-data"] = absl::Base64Escape(access.ca);
  if (!access.proxy_url.empty()) info["proxy-url"] = access.proxy_url.Reveal();
  if (cluster["disable-compression"].Bool()) info["disable-compression"] = true;
  for (const yaml::Value& item : cluster["extensions"].Items()) {
    if (item["name"].Word() != "client.authentication.k8s.io/exec") continue;
    if (const yaml::Value extension = item["extension"]) {
      info["config"] = ExtensionJson(*extension.node());
    }
  }
  return Secret(info.dump(-1, ' ', false, ClusterJson::error_handler_t::replace));
}

ExecPlugin ReadExecPlugin(const yaml::Value& exec) {
  ExecPlugin plugin;
  const yaml::Value version = exec["apiVersion"];
  plugin.api_version = version.Word();
  if (plugin.api_version != kExecV1 && plugin.api_version != kExecV1Beta1) {
    version.Error("it must be {} or {}", kExecV1, kExecV1Beta1);
  }
  const yaml::Value command = exec["command"];
  plugin.command = command.RequiredWord("aws");
  if (plugin.command.find('/') != std::string::npos) plugin.command = KubeconfigPath(command);
  for (const yaml::Value& arg : exec["args"].Items()) {
    plugin.args.emplace_back(arg.Text());
  }
  for (const yaml::Value& item : exec["env"].Items()) {
    plugin.env.emplace_back(item["name"].Required("AWS_PROFILE").Word(),
                            Secret(std::string(item["value"].Text())));
  }
  // kubectl demands it with v1. To do without harms nobody.
  plugin.terminal =
      exec["interactiveMode"].Choice({"Never", "IfAvailable", "Always"}, plugin.terminal);
  plugin.install_hint = exec["installHint"].Word();
  return plugin;
}

class KubeconfigReader {
 public:
  // There must be a file.
  explicit KubeconfigReader(std::vector<yaml::Value> files) : files_(std::move(files)) {}

  // `asked` may be empty.
  ClusterAccess Read(const yaml::Value& asked) {
    const yaml::Value context =
        Named("contexts", "context", asked.Word().empty() ? CurrentContext() : asked);
    if (!context) return {};
    const std::string_view ns = context["namespace"].Word();
    if (!ns.empty()) access_.home_namespace = ns;
    const yaml::Value cluster = Named("clusters", "cluster", context["cluster"]);
    if (cluster) ReadCluster(cluster);
    if (const yaml::Value user = context["user"]; !user.Word().empty()) {
      ReadUser(Named("users", "user", user), cluster);
    }
    return access_;
  }

 private:
  yaml::Value CurrentContext() const {
    for (const yaml::Value& file : files_) {
      const yaml::Value name = file["current-context"];
      if (!name.Word().empty()) return name;
    }
    return files_.front()["current-context"];
  }

  // The `part` of the first item of `list` that has `name`.
  yaml::Value Named(std::string_view list, std::string_view part, const yaml::Value& name) const {
    for (const yaml::Value& file : files_) {
      for (const yaml::Value& item : file[list].Items()) {
        if (item["name"].Word() != name.Word()) continue;
        const yaml::Value found = item[part];
        if (!found && part != "user") found.Error("it is missing");
        return found;
      }
    }
    name.Error("{} names none of the {}", Quote(name.Word()), list);
    return files_.front()[""];
  }

  void ReadCluster(const yaml::Value& cluster) {
    const yaml::Value server = cluster["server"];
    access_.server = server.Word();
    while (access_.server.ends_with('/')) access_.server.pop_back();
    if (!access_.server.starts_with("https://") && !access_.server.starts_with("http://")) {
      server.Error("it must be a URL such as https://kubernetes.example.com:6443");
    }
    access_.ca = KubeconfigContents(cluster, "certificate-authority-data", "certificate-authority");
    access_.tls_server_name = cluster["tls-server-name"].Word();
    access_.insecure_skip_verify = cluster["insecure-skip-tls-verify"].Bool();
    access_.proxy_url = Secret(std::string(cluster["proxy-url"].Word()));
  }

  void ReadUser(const yaml::Value& user, const yaml::Value& cluster) {
    // Ignoring one of these would run us as somebody other than the file says.
    for (const std::string_view key : {"auth-provider", "username", "as"}) {
      const yaml::Value unsupported = user[key];
      if (unsupported.is_map() || !unsupported.Word().empty()) {
        unsupported.Error("not supported; use exec, token, tokenFile or a client certificate");
      }
    }
    const yaml::Value file = user["tokenFile"];
    const yaml::Value source = file.Word().empty() ? user["token"] : file;
    const absl::StatusOr<Secret> token =
        ToBearerToken(file.Word().empty() ? std::string(source.Text()) : KubeconfigFile(file));
    if (source.Check(token.status())) access_.token = *token;

    access_.client_cert = KubeconfigContents(user, "client-certificate-data", "client-certificate");
    access_.client_key = Secret(KubeconfigContents(user, "client-key-data", "client-key"));
    if (access_.client_cert.empty() != access_.client_key.empty()) {
      user.Error("a client certificate and its key must come together");
    }

    // As with kubectl, credentials in the file leave the plugin unused.
    const yaml::Value exec = user["exec"];
    if (!exec || !access_.token.empty() || !access_.client_cert.empty()) return;
    access_.plugin = ReadExecPlugin(exec);
    if (exec["provideClusterInfo"].Bool()) {
      access_.plugin->cluster_info = ClusterInfo(cluster, access_);
    }
  }

  const std::vector<yaml::Value> files_;
  ClusterAccess access_;
};

}  // namespace

absl::StatusOr<Secret> ToBearerToken(std::string_view text) {
  const std::string_view token = Trim(text);
  if (!std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) {
    return Invalid("the token is not one word of printable ASCII");
  }
  return Secret(std::string(token));
}

absl::StatusOr<ClusterAccess> LoadKubeconfig(const std::string& path, std::string_view context) {
  return LoadKubeconfigs({&path, 1}, context);
}

absl::StatusOr<ClusterAccess> LoadKubeconfigs(std::span<const std::string> paths,
                                              std::string_view context) {
  yaml::Arena arena;
  yaml::Problems problems;
  std::vector<yaml::Value> files;
  absl::Status missing;
  for (const std::string& path : paths) {
    const absl::StatusOr<std::string> text = ReadFile(path);
    if (!text.ok() && !absl::IsNotFound(text.status())) return text.status();
    if (text.ok()) files.emplace_back(yaml::Parse(*text, path, arena, problems), problems);
    missing.Update(text.status());
  }
  if (files.empty()) return missing.ok() ? absl::NotFoundError("no kubeconfig is named") : missing;
  if (problems.error_count() > 0) return problems.status();
  ClusterAccess access =
      KubeconfigReader(std::move(files)).Read({*arena.Scalar({"--context"}, context), problems});
  if (problems.error_count() > 0) return problems.status();
  return access;
}

std::vector<std::string> DefaultKubeconfigs() {
  const std::string_view list = EnvironmentVariable("KUBECONFIG");
  const std::string_view home = EnvironmentVariable("HOME");
  if (list.empty() && !home.empty()) return {fmt::format("{}/.kube/config", home)};
  std::vector<std::string> paths;
  for (const std::string_view path : Split(list, ':')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

absl::StatusOr<ClusterAccess> LoadServiceAccount(const std::string& folder) {
  const std::string_view host = EnvironmentVariable("KUBERNETES_SERVICE_HOST");
  const std::string_view port = EnvironmentVariable("KUBERNETES_SERVICE_PORT");
  if (host.empty() || port.empty()) {
    return Invalid(
        "KUBERNETES_SERVICE_HOST and _PORT are not set, so this is not a pod; "
        "give --kubeconfig");
  }
  const absl::StatusOr<std::string> token_text = ReadFile(folder + "/token");
  if (!token_text.ok()) return token_text.status();
  const absl::StatusOr<Secret> token = ToBearerToken(*token_text);
  if (!token.ok()) return Invalid("{}/token: {}", folder, Message(token.status()));
  const absl::StatusOr<std::string> ca = ReadFile(folder + "/ca.crt");
  if (!ca.ok()) return ca.status();

  const bool ip6 = host.find(':') != std::string_view::npos;
  ClusterAccess access{.server = ip6 ? fmt::format("https://[{}]:{}", host, port)
                                     : fmt::format("https://{}:{}", host, port),
                       .ca = *ca,
                       .token = *token};
  if (const auto ns = ReadFile(folder + "/namespace"); ns.ok()) access.home_namespace = Trim(*ns);
  return access;
}

}  // namespace sloprobe::config
