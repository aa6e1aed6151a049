#include "prober/dns/message.h"

// Without this, ldns defines `bool` as a macro.
#include <stdbool.h>  // NOLINT(modernize-deprecated-headers): ldns tests for this very header.
//
#include <ldns/ldns.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "base/status.h"
#include "base/text.h"

namespace sloprobe::prober {
namespace {

template <typename T>
using LdnsPtr = std::unique_ptr<T, void (*)(T*)>;

void AppendUint16(std::string& wire, uint16_t value) {
  wire += {static_cast<char>(value >> 8), static_cast<char>(value)};
}

// Patterns were written for the text of blackbox_exporter's library, which differs a little.
std::optional<std::string> RecordText(const ldns_rr* record) {
  const LdnsPtr<char> written(ldns_rr2str_fmt(ldns_output_format_nocomments, record),
                              [](char* text) { std::free(text); });
  if (!written) return std::nullopt;
  std::string text(Trim(written.get()));
  const ldns_rr_type type = ldns_rr_get_type(record);
  if (type == LDNS_RR_TYPE_DS || type == LDNS_RR_TYPE_CDS || type == LDNS_RR_TYPE_SSHFP) {
    const auto digest = text.begin() + static_cast<ptrdiff_t>(text.find_last_of(" \t") + 1);
    std::transform(digest, text.end(), digest, absl::ascii_toupper);
  }
  return text;
}

bool ReadSection(const ldns_rr_list* records, std::vector<std::string>& lines) {
  for (size_t i = 0; i < ldns_rr_list_rr_count(records); ++i) {
    std::optional<std::string> text = RecordText(ldns_rr_list_rr(records, i));
    if (!text) return false;
    lines.push_back(*std::move(text));
  }
  return true;
}

std::optional<uint32_t> LastSerial(const ldns_rr_list* records) {
  for (size_t i = ldns_rr_list_rr_count(records); i-- > 0;) {
    const ldns_rr* record = ldns_rr_list_rr(records, i);
    if (ldns_rr_get_type(record) == LDNS_RR_TYPE_SOA && ldns_rr_rd_count(record) > 2) {
      return ldns_rdf2native_int32(ldns_rr_rdf(record, 2));
    }
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<std::string> EncodeDnsQuery(const config::DnsProbe& module, uint16_t id) {
  const LdnsPtr<ldns_rdf> name(
      ldns_dname_new_frm_str(module.query_name.empty() ? "." : module.query_name.c_str()),
      ldns_rdf_deep_free);
  if (!name) return Invalid("query_name {} is not a domain name", Quote(module.query_name));
  std::string wire;
  AppendUint16(wire, id);
  AppendUint16(wire, module.recursion_desired ? LDNS_RD_MASK << 8 : 0);
  for (const uint16_t section_size : {1, 0, 0, 0}) AppendUint16(wire, section_size);
  wire.append(reinterpret_cast<const char*>(ldns_rdf_data(name.get())), ldns_rdf_size(name.get()));
  AppendUint16(wire, module.query_type);
  AppendUint16(wire, module.query_class);
  return wire;
}

absl::StatusOr<DnsReply> DnsReply::Parse(std::string_view wire) {
  ldns_pkt* parsed = nullptr;
  const ldns_status status =
      ldns_wire2pkt(&parsed, reinterpret_cast<const uint8_t*>(wire.data()), wire.size());
  if (status != LDNS_STATUS_OK) {
    const char* problem = ldns_get_errorstr_by_id(status);
    return Invalid("the reply is not a DNS message: {}", problem ? problem : "malformed");
  }
  const LdnsPtr<ldns_pkt> packet(parsed, ldns_pkt_free);
  if (!ldns_pkt_qr(parsed)) return Invalid("the server sent a query, not a response");
  DnsReply reply{.rcode = ldns_pkt_get_rcode(parsed),
                 .truncated = ldns_pkt_tc(parsed),
                 .serial = LastSerial(ldns_pkt_answer(parsed))};
  if (!ReadSection(ldns_pkt_answer(parsed), reply.answer) ||
      !ReadSection(ldns_pkt_authority(parsed), reply.authority) ||
      !ReadSection(ldns_pkt_additional(parsed), reply.additional)) {
    return Invalid("the reply has a malformed record");
  }
  return reply;
}

std::string RcodeName(int rcode) {
  if (rcode == LDNS_RCODE_NOTIMPL) return "NOTIMP";  // As `valid_rcodes` spells it.
  const ldns_lookup_table* known = ldns_lookup_by_id(ldns_rcodes, rcode);
  return known ? known->name : fmt::format("rcode {}", rcode);
}

}  // namespace sloprobe::prober
