#ifndef SLOPROBE_CONFIG_MODULE_H_
#define SLOPROBE_CONFIG_MODULE_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/ip_address.h"
#include "base/time.h"
#include "config/cel/program.h"
#include "config/client.h"
#include "config/pattern.h"

namespace sloprobe::config {

struct AddressChoice {
  bool prefer_ip6 = true;
  bool fallback = true;
};

struct HeaderRule {
  std::string header;
  Pattern pattern;
  bool allow_missing = false;
};

struct HttpProbe {
  // The most that body rules hold in memory unless `body_size_limit` says otherwise.
  static constexpr int64_t kDefaultBodySizeLimit = 16 << 20;

  AddressChoice address;
  HttpClient client;
  std::string method = "GET";
  std::vector<Header> headers;
  InlineOrFile body;
  bool enable_http3 = false;
  bool skip_resolve_phase_with_proxy = false;
  std::string compression;
  // In decoded bytes. Absent: the default applies. Zero: unlimited.
  std::optional<int64_t> body_size_limit;
  // Judge the first `body_size_limit` bytes of a longer body, where the default is to fail.
  bool truncate_body = false;
  // As the kubelet does: a redirect to another host is the answer, and one too many is a failure.
  bool redirects_as_kubelet = false;

  std::vector<int> valid_status_codes;  // Empty: any 2xx.
  std::vector<std::string> valid_http_versions;
  bool fail_if_ssl = false;
  bool fail_if_not_ssl = false;
  std::vector<HeaderRule> fail_if_header_matches;
  std::vector<HeaderRule> fail_if_header_not_matches;
  std::vector<Pattern> fail_if_body_matches;
  std::vector<Pattern> fail_if_body_not_matches;
  std::shared_ptr<const cel::Program> fail_if_json_matches;
  std::shared_ptr<const cel::Program> fail_if_json_not_matches;
};

// One entry of `query_response`: expect, then send, then STARTTLS.
struct DialogueStep {
  struct Label {
    std::string name;
    std::string value;  // May refer to groups of `expect`.
  };

  std::optional<Pattern> expect;
  std::string expect_bytes;
  std::vector<Label> labels;
  Secret send;
  bool starttls = false;
};

struct Dialogue {
  bool tls = false;
  TlsConfig tls_config;
  std::vector<DialogueStep> steps;
};

struct TcpProbe {
  AddressChoice address;
  std::optional<IpAddress> source_address;
  Dialogue dialogue;
};

struct UnixProbe {
  Dialogue dialogue;
};

struct RecordRules {
  std::vector<Pattern> fail_if_matches;
  std::vector<Pattern> fail_if_all_match;
  std::vector<Pattern> fail_if_not_matches;
  std::vector<Pattern> fail_if_none_matches;
};

struct DnsProbe {
  AddressChoice address;
  std::optional<IpAddress> source_address;
  bool use_tcp = false;
  bool use_tls = false;
  TlsConfig tls_config;
  std::string query_name;
  uint16_t query_type = 255;  // ANY
  uint16_t query_class = 1;   // IN
  bool recursion_desired = true;
  std::vector<int> valid_rcodes = {0};  // NOERROR
  RecordRules answer;
  RecordRules authority;
  RecordRules additional;
};

struct IcmpProbe {
  AddressChoice address;
  std::optional<IpAddress> source_address;
  int payload_size = 0;  // Zero: the payload's own length.
  bool dont_fragment = false;
  int ttl = 64;
};

struct GrpcProbe {
  AddressChoice address;
  std::string service;
  bool tls = false;
  TlsConfig tls_config;
  std::vector<Header> metadata;
};

struct WebsocketProbe {
  AddressChoice address;
  HttpClient client;
  std::vector<Header> headers;
  std::vector<DialogueStep> steps;
};

struct Module;

// Takes a variable's value from a response: by `json`, or by `pattern` from the body or a header.
struct Capture {
  std::string variable;
  std::shared_ptr<const cel::Program> json;
  std::string header;
  std::optional<Pattern> pattern;  // Its first group, or else all that it matches.
};

struct JourneyStep {
  std::string name;
  Secret url;                            // A template, relative to the target.
  std::shared_ptr<const Module> module;  // An http one.
  bool module_has_templates = false;
  std::vector<std::string> variables;  // Those that its templates use.
  std::vector<Capture> captures;
  bool always = false;  // It cleans up, and so runs after a failure too.
};

struct JourneyProbe {
  // The variable that is new for each run.
  static constexpr std::string_view kUuid = "uuid";
  static constexpr size_t kLongestValue = 64 << 10;

  AddressChoice address;
  std::map<std::string, InlineOrFile> variables;
  std::vector<JourneyStep> steps;
};

// How to probe and what counts as success: a blackbox_exporter module.
struct Module {
  std::string name;
  std::optional<Duration> timeout;
  // Only the block of the module's own prober. It is monostate for a module with no keys at all.
  std::variant<std::monostate, HttpProbe, TcpProbe, UnixProbe, DnsProbe, IcmpProbe, GrpcProbe,
               WebsocketProbe, JourneyProbe>
      probe;
  // The paths of all the files that its probes may read.
  std::vector<std::string> files;
  // If not empty, why this build cannot run the module.
  std::string unsupported;
  // The module as YAML with its secrets masked, for debug output.
  std::string masked_yaml;
};

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_MODULE_H_
