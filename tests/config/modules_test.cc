#include <fmt/format.h>

#include <string>

#include "tests/config/loading.h"

namespace sloprobe::config {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::shared_ptr<const Config> WithBlock(std::string_view prober, std::string_view keys) {
  return Loaded(fmt::format(
      "modules: {{m: {{prober: {0}, {0}: {{{1}}}}}, http_2xx: {{prober: http}}}}", prober, keys));
}

template <typename Probe>
Probe Block(std::string_view prober, std::string_view keys) {
  return std::get<Probe>(WithBlock(prober, keys)->modules.at("m")->probe);
}

void ExpectBlockRefusals(std::string_view prober, std::initializer_list<Refusal> refusals) {
  ExpectRefusals(fmt::format("modules: {{m: {{prober: {0}, {0}: {{", prober), "}}}", refusals);
}

// Each must load with a warning, and be an error only for a target that uses it.
void ExpectFlaws(std::string_view prober, std::initializer_list<Refusal> flaws) {
  for (const auto& [keys, cause] : flaws) {
    const auto config = WithBlock(prober, keys);
    const auto names_it = HasSubstr(std::string(cause));
    EXPECT_THAT(config->warnings, ElementsAre(AllOf(names_it, HasSubstr("cannot run")))) << keys;
    EXPECT_THAT(config->modules.at("m")->unsupported, names_it);
    EXPECT_THAT(
        ErrorsOf(fmt::format(
            "modules: {{m: {{prober: {0}, {0}: {{{1}}}}}}}\ntargets: [{{url: a, module: m}}]",
            prober, keys)),
        names_it);
  }
}

std::string HeaderLines(const std::vector<Header>& headers) {
  std::string lines;
  for (const Header& header : headers) {
    lines += fmt::format("{}={}{};", header.name, header.value.value.Reveal(), header.value.file);
  }
  return lines;
}

TEST(Modules, TheProbeRouteGetsBuiltInOnesOnlyWithoutAModulesKey) {
  EXPECT_TRUE(Loaded("")->modules.contains("http_2xx"));
  const auto config = Loaded("modules: {}\ntargets: [a]");
  EXPECT_TRUE(config->modules.empty());
  EXPECT_EQ(config->targets[0]->module->name, "http_2xx");
}

TEST(Modules, AProberAloneHasBlackboxDefaults) {
  const auto config = Loaded("modules: {a: {prober: HTTP, timeout: 0, http: }, b: }");
  EXPECT_FALSE(config->modules.at("a")->timeout);
  const auto& http = std::get<HttpProbe>(config->modules.at("a")->probe);
  EXPECT_TRUE(http.address.prefer_ip6 && http.address.fallback);
  EXPECT_TRUE(http.client.follow_redirects && http.client.enable_http2);
  EXPECT_EQ(http.method, "GET");
  EXPECT_FALSE(http.body_size_limit);
  EXPECT_EQ(config->modules.at("b")->probe.index(), 0);
}

TEST(Modules, ReadsAnHttpRequest) {
  const auto http = Block<HttpProbe>("http", R"(
    method: post, body: " x ", headers: {A: " 1"}, compression: GZIP, truncate_body: true,
    http_headers: {B: {values: [2], secrets: [3], files: [f]}}, body_size_limit: 1.5KB,
    follow_redirects: true, no_follow_redirects: true, credential_hosts: ['*.svc'],
    basic_auth: {username: u, password_file: p}, proxy_url: 'socks5://p:1', no_proxy: a,
    proxy_connect_header: {C: [4, 5]}, preferred_ip_protocol: ip4, ip_protocol_fallback: no,
    tls_config: {ca_file: ca, cert: c, key: k, server_name: s, min_version: tls13})");
  EXPECT_EQ(http.method, "POST");
  EXPECT_EQ(http.body.value.Reveal(), " x ");
  EXPECT_EQ(HeaderLines(http.headers), "A= 1;");
  EXPECT_EQ(HeaderLines(http.client.http_headers), "B=2;B=3;B=f;");
  EXPECT_EQ(HeaderLines(http.client.proxy.connect_headers), "C=4;C=5;");
  EXPECT_EQ(http.compression, "gzip");
  EXPECT_EQ(http.body_size_limit, 1536);
  EXPECT_TRUE(http.truncate_body);
  EXPECT_FALSE(http.client.follow_redirects || http.address.prefer_ip6 || http.address.fallback);
  EXPECT_THAT(http.client.credential_hosts, ElementsAre("*.svc"));
  EXPECT_EQ(http.client.basic_auth->password.file, "p");
  EXPECT_EQ(http.client.proxy.url.Reveal(), "socks5://p:1");
  EXPECT_EQ(http.client.tls.ca.file, "ca");
  EXPECT_EQ(http.client.tls.key.value.Reveal(), "k");
  EXPECT_EQ(http.client.tls.min_version, TlsVersion::kTls13);
}

TEST(Modules, ReadsHttpChecks) {
  const auto http = Block<HttpProbe>("http", R"(
    valid_status_codes: [200, " 404"], valid_http_versions: http/2.0, fail_if_not_ssl: true,
    fail_if_body_matches_regexp: [" a"], fail_if_body_not_matches_regexp: b,
    fail_if_header_not_matches: [{header: H, regexp: c, allow_missing: true}],
    fail_if_body_json_not_matches_cel: body.ok)");
  EXPECT_THAT(http.valid_status_codes, ElementsAre(200, 404));
  EXPECT_THAT(http.valid_http_versions, ElementsAre("HTTP/2.0"));
  EXPECT_TRUE(http.fail_if_not_ssl && !http.fail_if_ssl);
  EXPECT_EQ(http.fail_if_body_matches.at(0).expression(), " a");
  EXPECT_EQ(http.fail_if_body_not_matches.at(0).expression(), "b");
  EXPECT_TRUE(http.fail_if_header_not_matches.at(0).allow_missing);
  EXPECT_TRUE(http.fail_if_json_not_matches->Evaluate(R"({"ok": true})").value());
  EXPECT_EQ(http.fail_if_json_matches, nullptr);
}

TEST(Modules, ReadsTokens) {
  EXPECT_EQ(Block<HttpProbe>("http", "bearer_token_file: f").client.authorization->credentials.file,
            "f");
  EXPECT_EQ(Block<HttpProbe>("http", "authorization: {type: Key, credentials: c}")
                .client.authorization->type,
            "Key");
  const OAuth2 oauth2 = Block<HttpProbe>("http", R"(oauth2: {client_id: i, client_secret: s,
    token_url: 'http://t', scopes: [a, b], endpoint_params: {k: v}, proxy_url: 'http://p'})")
                            .client.oauth2.value();
  EXPECT_EQ(oauth2.client_secret.value.Reveal(), "s");
  EXPECT_THAT(oauth2.scopes, ElementsAre("a", "b"));
  EXPECT_EQ(oauth2.endpoint_params.at(0).second.Reveal(), "v");
  EXPECT_EQ(oauth2.proxy.url.Reveal(), "http://p");
}

TEST(Modules, SizesAreInPowersOfTwo) {
  const std::pair<const char*, int64_t> sizes[] = {
      {"1MB", 1 << 20}, {"1 mib", 1 << 20}, {"10B", 10}, {"10", 10}, {"0", 0}, {"-1KB", 0}};
  for (const auto& [text, bytes] : sizes) {
    EXPECT_EQ(Block<HttpProbe>("http", fmt::format("body_size_limit: {}", text)).body_size_limit,
              bytes);
  }
}

TEST(Modules, AnAcceptEncodingMayCoverTheCompression) {
  for (const char* accepted : {"br, GZIP;q=0.5", "*", "*;q=0, gzip", ""}) {
    const std::string keys =
        fmt::format("compression: gzip, headers: {{Accept-Encoding: '{}'}}", accepted);
    EXPECT_EQ(Block<HttpProbe>("http", keys).compression, "gzip");
  }
}

TEST(Modules, ReadsADialogue) {
  const auto tcp = Block<TcpProbe>("tcp", R"(source_ip_address: '::1', tls: true, query_response: [
    {expect: '^+OK (.*)', send: "a\r", labels: [{name: v, value: '${1}'}]},
    {send: !!binary AP8=, expect_bytes: S, starttls: true}])");
  EXPECT_EQ(tcp.source_address, IpAddress::Parse("::1"));
  EXPECT_TRUE(tcp.dialogue.tls);
  const std::vector<DialogueStep>& steps = tcp.dialogue.steps;
  EXPECT_EQ(steps.at(0).send.Reveal(), "a\r");
  EXPECT_EQ(steps.at(0).labels.at(0).value, "${1}");
  EXPECT_EQ(steps.at(1).send.Reveal(), std::string("\0\xff", 2));
  EXPECT_EQ(steps.at(1).expect_bytes, "S");
  EXPECT_TRUE(steps.at(1).starttls && !steps.at(1).expect);
  EXPECT_EQ(Block<UnixProbe>("unix", "query_response: [{send: x}]").dialogue.steps.size(), 1);
}

TEST(Modules, ReadsADnsQuestion) {
  const auto dns = Block<DnsProbe>("dns", R"(query_name: a.test, query_type: srv, query_class: CH,
    dns_over_tls: true, recursion_desired: false, valid_rcodes: [nxdomain, REFUSED],
    validate_authority_rrs: {fail_if_none_matches_regexp: [x]})");
  EXPECT_EQ(dns.query_type, 33);
  EXPECT_EQ(dns.query_class, 3);
  EXPECT_TRUE(dns.use_tls && dns.use_tcp && !dns.recursion_desired);
  EXPECT_THAT(dns.valid_rcodes, ElementsAre(3, 5));
  EXPECT_EQ(dns.authority.fail_if_none_matches.size(), 1);

  const auto plain = Block<DnsProbe>("dns", "query_name: a.test");
  EXPECT_EQ(plain.query_type, 255);
  EXPECT_FALSE(plain.use_tcp);
  EXPECT_THAT(plain.valid_rcodes, ElementsAre(0));
  EXPECT_EQ(Block<DnsProbe>("dns", "query_name: ., query_type: TYPE65280").query_type, 65280);
  EXPECT_EQ(Block<DnsProbe>("dns", "query_name: ., query_type: ANY").query_type, 255);
}

TEST(Modules, ReadsIcmpGrpcAndWebsocket) {
  const auto icmp = Block<IcmpProbe>("icmp", "ttl: 5, payload_size: 9, dont_fragment: true");
  EXPECT_TRUE(icmp.ttl == 5 && icmp.payload_size == 9 && icmp.dont_fragment);
  const auto grpc = Block<GrpcProbe>("grpc", R"(service: s, metadata: {K: [1, 2], k-bin: "\n"})");
  EXPECT_EQ(grpc.service, "s");
  EXPECT_EQ(HeaderLines(grpc.metadata), "k=1;k=2;k-bin=\n;");
  const auto websocket = Block<WebsocketProbe>("websocket", R"(headers: {A: 1, B: {files: [f]}},
    http_config: {bearer_token: t}, query_response: [{expect: a, send: b}])");
  EXPECT_EQ(HeaderLines(websocket.headers), "A=1;B=f;");
  EXPECT_TRUE(websocket.client.authorization);
  EXPECT_EQ(websocket.steps.at(0).send.Reveal(), "b");
}

TEST(Modules, WarnsOfWhatAWebsocketProbeIgnores) {
  const auto warnings = [](std::string_view keys) {
    return WithBlock("websocket", fmt::format("http_config: {{{}}}", keys))->warnings;
  };
  EXPECT_THAT(warnings("proxy_url: 'http://p', oauth2: {client_id: a, token_url: 'http://t'}"),
              ElementsAre(HasSubstr("oauth2: is ignored"), HasSubstr("proxy_url: is ignored")));
  EXPECT_THAT(warnings("proxy_from_environment: true"),
              ElementsAre(HasSubstr("proxy_from_environment: is ignored")));
  EXPECT_THAT(warnings("proxy_from_environment: false, bearer_token: t"), testing::IsEmpty());
}

TEST(Modules, OneThatCannotRunLoadsWithAWarning) {
  for (const char* keys : {"enable_http3: true, enable_http2: false",
                           "fail_if_body_json_matches_cel: 'timestamp(body.t) > timestamp(0)'"}) {
    const auto config = WithBlock("http", keys);
    EXPECT_NE(config->modules.at("m")->unsupported, "");
    EXPECT_THAT(config->warnings,
                ElementsAre(HasSubstr("sloprobe.yml:1: m: this module cannot run")));
  }
}

TEST(Modules, AWordThatBlackboxToleratesIsAWarning) {
  for (const char* keys :
       {"valid_http_versions: [HTTP/2]", "compression: zip", "preferred_ip_protocol: ipv6"}) {
    EXPECT_EQ(WithBlock("http", keys)->warnings.size(), 1) << keys;
  }
}

TEST(Modules, WhatBlackboxLoadsAndCannotRunStopsNoOther) {
  ExpectFlaws("http", {{"method: 'GET /x'", "method: is not one word"},
                       {"headers: {'A: b': c}", "is not one word"},
                       {R"(headers: {A: "b\r\nC: d"})", "A: a header cannot hold a line break"},
                       {R"(http_headers: {A: {secrets: ["\0"]}})", "cannot hold a line break"},
                       {R"(bearer_token: "t\n")", "cannot hold a line break"},
                       {"proxy_url: 'p:3128'", "must start with http://"},
                       {"tls_config: {max_version: TLS11}", "below min_version"},
                       {"fail_if_body_not_matches_regexp: [null]", "has an empty item"},
                       {"basic_auth: {username: a, password_ref: b}", "needs a secret store"},
                       {"oauth2: {client_id: a, token_url: 'http://t', client_certificate_key: k, "
                        "claims: {a: [1]}, "
                        "grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer'}",
                        "JWT bearer grant"}});
  ExpectFlaws("tcp", {{"source_ip_address: eth0", "not an IP address"},
                      {"query_response: [{labels: [{name: 1a}]}]", "not a label name"},
                      {"query_response: [{labels: [{name: a}, {name: a}]}]", "twice"}});
  ExpectFlaws("dns", {{"query_name: a..b", "not a domain name"},
                      {"query_name: a, valid_rcodes: [OK]", "valid_rcodes:"},
                      {"query_name: a, dns_over_tls: on, transport_protocol: udp", "be tcp"}});
  EXPECT_NE(Loaded("modules: {m: {prober: tcp, timeout: -1s}}")->modules.at("m")->unsupported, "");
  ExpectFlaws("icmp", {{"payload_size: 70000", "to 65507"}});
  ExpectFlaws("grpc", {{R"(metadata: {a: ["\n"]})", "line break"}});
  EXPECT_THAT(Loaded("modules: {m: {prober: dns}}")->modules.at("m")->unsupported,
              HasSubstr("query_name"));
}

TEST(Modules, AFlawInAnUnusedBlockOrAnIdleKeyLeavesTheModuleRunning) {
  const auto config = Loaded(R"(modules: {http_2xx: {prober: http, tcp: {source_ip_address: eth0},
      http: {oauth2: {client_id: a, token_url: 'http://t', grant_type: client_credentials,
                      audience: b, iss: c, signature_algorithm: RS256}}}})");
  EXPECT_EQ(config->modules.at("http_2xx")->unsupported, "");
  EXPECT_THAT(config->warnings, ElementsAre(HasSubstr("source_ip_address")));
}

TEST(Modules, WarnsWhenTheKeyHidesTheDefaultFromTheProbeRoute) {
  EXPECT_THAT(Loaded("modules: {m: {prober: tcp}}")->warnings,
              ElementsAre(HasSubstr("module=http_2xx")));
}

TEST(Modules, RefusesABadOutline) {
  ExpectRefusals("modules: {m: {", "}}",
                 {{"timeout: 5s", "prober: is required"},
                  {"prober: htp", "did you mean http?"},
                  {"prober: http, timeout: 5", "needs a unit"},
                  {"prober: http, icmp: {ttl: 256}", "ttl:"},
                  {"prober: dns, dns: {}", "query_name: is required"}});
}

TEST(Modules, RefusesABadHttpRequest) {
  ExpectBlockRefusals(
      "http",
      {{"body: a, body_file: b", "body_file: cannot be used with body"},
       {"bearer_token: a, bearer_token_file: b", "cannot be used with bearer_token"},
       {"bearer_token: a, basic_auth: {username: b}", "basic_auth: cannot be used with"},
       {"basic_auth: {password: a, password_file: b}", "cannot be used with password"},
       {"authorization: {type: basic}", "use basic_auth"},
       {"oauth2: {client_id: a}", "token_url: is required"},
       {"credential_hosts: []", "would allow every host"},
       {"credential_hosts: ['https://a']", "is not a host"},
       {"no_proxy: a", "needs proxy_url"},
       {"proxy_connect_header: {A: b}", "needs proxy_url"},
       {"proxy_url: 'http://p', proxy_from_environment: true", "cannot be used with proxy_url"},
       {"tls_config: {cert_file: a}", "set both"},
       {"tls_config: {min_version: TLS14}", "is not known"}});
}

TEST(Modules, RefusesBadHttpChecks) {
  ExpectBlockRefusals(
      "http",
      {{"valid_status_codes: [2xx]", "from 100 to 999"},
       {"fail_if_body_matches_regexp: ['(']", "not a regular expression"},
       {R"(fail_if_body_matches_regexp: ["(\n"])", "not a regular expression"},
       {"fail_if_header_matches: [{header: A}]", "regexp: is required"},
       {"fail_if_header_matches: [{header: ' ', regexp: a}]", "header: is required"},
       {"fail_if_header_matches: [{regexp: a}]", "header: is required"},
       {"fail_if_body_json_matches_cel: 'body.a =='", "fail_if_body_json_matches_cel: "},
       {"body_size_limit: 1XB", "is not a size"},
       {"body_size_limit: 0, truncate_body: true", "needs a body_size_limit"},
       {"compression: br, headers: {accept-encoding: gzip}", "excludes \"br\""},
       {"compression: br, headers: {Accept-Encoding: '*;q=0.0'}", "excludes"},
       {"enable_http3: true", "set enable_http2: false"},
       {"valid_http_versions: [HTTP/3.0]", "needs enable_http3"},
       {"enable_http3: on, enable_http2: off, valid_http_versions: [HTTP/1.1]", "list only"}});
}

TEST(Modules, RefusesBadKeysOfOtherProbers) {
  ExpectBlockRefusals("tcp",
                      {{"query_response: [{expect: '('}]", "not a regular expression"},
                       {"query_response: [{expect: a, expect_bytes: b}]", "cannot be used"}});
  ExpectBlockRefusals("unix", {{"preferred_ip_protocol: ip4", "unknown key"}});
  ExpectBlockRefusals("dns", {{"query_name: ''", "is required"},
                              {"query_name: ' '", "is required"},
                              {"query_name: a, query_type: AAA", "not a record type"},
                              {"query_name: a, query_class: X", "query_class:"}});
  ExpectBlockRefusals("icmp", {{"ttl: -1", "from 0 to 255"}});
  ExpectBlockRefusals("websocket", {{"query_response: [{starttls: true}]", "unknown key"}});
}

TEST(Modules, ShownTextHoldsNoSecret) {
  const auto config = Loaded(R"(
x-shared: hunter2
modules:
  body:
    prober: http
    http:
      method: POST
      body: hunter2
      headers: {A: hunter2}
      http_headers: {B: {values: [hunter2], secrets: [hunter2]}}
      proxy_url: http://ann:hunter2@proxy
      proxy_connect_header: {C: [hunter2]}
      tls_config: {cert: c, key: hunter2}
      oauth2: {client_id: i, client_secret: hunter2, token_url: 'http://t?k=hunter2',
               endpoint_params: {k: hunter2}}
    tcp: {query_response: [{send: hunter2}]}
    grpc: {metadata: {k: [hunter2]}}
    websocket: {http_config: {basic_auth: {password: hunter2}}}
defaults: {labels: {key: shown}}
targets:
  - http://ann:hunter2@a/?k=hunter2
  - {url: 'b?k=hunter2', http: {bearer_token: hunter2}}
  - {url: c, http: {authorization: {credentials: hunter2}}}
)");
  const auto masked = AllOf(HasSubstr("<secret>"), Not(HasSubstr("hunter2")));
  EXPECT_THAT(config->masked_yaml,
              AllOf(masked, HasSubstr("method: POST"), HasSubstr("key: shown")));
  EXPECT_THAT(config->modules.at("body")->masked_yaml, masked);
  EXPECT_THAT(config->targets[1]->module->masked_yaml, masked);
  EXPECT_EQ(ErrorsOf(config->masked_yaml), "");
}

}  // namespace
}  // namespace sloprobe::config
