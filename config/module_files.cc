#include "config/module_files.h"

#include <set>
#include <variant>

namespace sloprobe::config {
namespace {

class FileCollector {
 public:
  template <typename... Parts>
  void AddAll(const Parts&... parts) {
    (Add(parts), ...);
  }
  std::vector<std::string> paths() const { return {paths_.begin(), paths_.end()}; }

 private:
  void Add(const InlineOrFile& setting) {
    if (!setting.file.empty()) paths_.insert(setting.file);
  }
  void Add(const std::vector<Header>& headers) {
    for (const Header& header : headers) Add(header.value);
  }
  void Add(const TlsConfig& tls) { AddAll(tls.ca, tls.cert, tls.key); }
  void Add(const HttpClient& client) {
    AddAll(client.http_headers, client.proxy.connect_headers, client.tls);
    if (client.basic_auth) AddAll(client.basic_auth->username, client.basic_auth->password);
    if (client.authorization) Add(client.authorization->credentials);
    if (const auto& oauth2 = client.oauth2)
      AddAll(oauth2->client_secret, oauth2->proxy.connect_headers, oauth2->tls);
  }

  void Add(const HttpProbe& probe) { AddAll(probe.client, probe.headers, probe.body); }
  void Add(const TcpProbe& probe) { Add(probe.dialogue.tls_config); }
  void Add(const UnixProbe& probe) { Add(probe.dialogue.tls_config); }
  void Add(const DnsProbe& probe) { Add(probe.tls_config); }
  void Add(const GrpcProbe& probe) { Add(probe.tls_config); }
  void Add(const WebsocketProbe& probe) { AddAll(probe.client, probe.headers); }
  // Each step has a module, and so files, of its own.
  void Add(const JourneyProbe& probe) {
    for (const auto& [name, value] : probe.variables) Add(value);
  }
  static void Add(const IcmpProbe& /*probe*/) {}
  static void Add(std::monostate /*probe*/) {}

  std::set<std::string> paths_;
};

}  // namespace

std::vector<std::string> FilesOf(const Module& module) {
  FileCollector files;
  std::visit([&files](const auto& probe) { files.AddAll(probe); }, module.probe);
  return files.paths();
}

}  // namespace sloprobe::config
