// Without this, ldns redefines bool.
#define HAVE_STDBOOL_H 1
#include <ldns/ldns.h>

#include <array>

#include "base/text.h"
#include "config/keys/client_keys.h"
#include "config/keys/probe_keys.h"

namespace sloprobe::config {
namespace {

// A question has no EDNS, so no other code can come back. The position is the code.
constexpr std::array<std::string_view, 12> kRcodeNames = {
    "NOERROR",  "FORMERR", "SERVFAIL", "NXDOMAIN", "NOTIMP",  "REFUSED",
    "YXDOMAIN", "YXRRSET", "NXRRSET",  "NOTAUTH",  "NOTZONE", "DSOTYPENI"};

constexpr std::array<std::string_view, 6> kClassNames = {"IN", "CS", "CH", "HS", "NONE", "ANY"};
constexpr std::array<uint16_t, 6> kClassCodes = {1, 2, 3, 4, 254, 255};

std::string ReadQueryName(const yaml::Value& value) {
  std::string name = value.RequiredWord("example.com");
  ldns_rdf* parsed = ldns_dname_new_frm_str(name.c_str());
  if (!name.empty() && parsed == nullptr)
    value.Lenient().Error("{} is not a domain name", Quote(name));
  ldns_rdf_deep_free(parsed);
  return name;
}

uint16_t ReadQueryType(const yaml::Value& value) {
  const std::string name = ToLower(value.Word());
  if (name.empty()) return LDNS_RR_TYPE_ANY;
  const int64_t type = name.starts_with("type") ? ParseInteger(name.substr(4)).value_or(0)
                                                : int64_t{ldns_get_rr_type_by_name(name.c_str())};
  if (type < 1 || type > UINT16_MAX) {
    value.Error("{} is not a record type, such as A, AAAA, SRV or TYPE65", Quote(value.Word()));
  }
  return static_cast<uint16_t>(type);
}

RecordRules ReadRecordRules(const yaml::Value& value) {
  yaml::Fields fields(value);
  return {.fail_if_matches = ReadPatterns(fields["fail_if_matches_regexp"].Lenient()),
          .fail_if_all_match = ReadPatterns(fields["fail_if_all_match_regexp"].Lenient()),
          .fail_if_not_matches = ReadPatterns(fields["fail_if_not_matches_regexp"].Lenient()),
          .fail_if_none_matches = ReadPatterns(fields["fail_if_none_matches_regexp"].Lenient())};
}

}  // namespace

DnsProbe ReadDnsProbe(const yaml::Value& block) {
  yaml::Fields fields(block);
  DnsProbe probe = {
      .address = ReadAddressChoice(fields),
      .source_address = ReadSourceAddress(fields),
      .use_tls = fields["dns_over_tls"].Bool(),
      .tls_config = ReadTlsConfig(fields["tls_config"]),
      .query_name = ReadQueryName(block ? fields["query_name"] : fields["query_name"].Lenient()),
      .query_type = ReadQueryType(fields["query_type"]),
      .query_class = kClassCodes[fields["query_class"].OneOf(kClassNames).value_or(0)],
      .recursion_desired = fields["recursion_desired"].Bool(true),
      .answer = ReadRecordRules(fields["validate_answer_rrs"]),
      .authority = ReadRecordRules(fields["validate_authority_rrs"]),
      .additional = ReadRecordRules(fields["validate_additional_rrs"])};

  const yaml::Value transport = fields["transport_protocol"].Lenient();
  probe.use_tcp = transport.Choice({"udp", "tcp"}, probe.use_tls);
  if (probe.use_tls && !probe.use_tcp) transport.Error("must be tcp with dns_over_tls");

  if (const yaml::Value rcodes = fields["valid_rcodes"].Lenient()) {
    probe.valid_rcodes.clear();
    for (const yaml::Value& item : rcodes.Items()) {
      probe.valid_rcodes.push_back(static_cast<int>(item.OneOf(kRcodeNames).value_or(0)));
    }
    if (probe.valid_rcodes.empty()) rcodes.Warn("is empty, so every probe fails; add NOERROR");
  }
  return probe;
}

}  // namespace sloprobe::config
