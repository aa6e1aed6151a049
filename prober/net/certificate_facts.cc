#include "prober/net/certificate_facts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"

namespace sloprobe::prober {
namespace {

// In the order in which Go prints them, whatever their order in the certificate.
constexpr std::array<std::pair<int, std::string_view>, 9> kNameAttributes = {{
    {NID_serialNumber, "SERIALNUMBER"},
    {NID_commonName, "CN"},
    {NID_organizationalUnitName, "OU"},
    {NID_organizationName, "O"},
    {NID_postalCode, "POSTALCODE"},
    {NID_streetAddress, "STREET"},
    {NID_localityName, "L"},
    {NID_stateOrProvinceName, "ST"},
    {NID_countryName, "C"},
}};

std::string Hex(std::span<const unsigned char> bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::span<const unsigned char> BytesOf(const ASN1_STRING* string) {
  return {ASN1_STRING_get0_data(string), static_cast<size_t>(ASN1_STRING_length(string))};
}

// With the escapes of RFC 2253.
std::string AttributeValue(const X509_NAME_ENTRY* entry) {
  unsigned char* text = nullptr;
  const int size = ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(entry));
  std::string value;
  for (int i = 0; i < size; ++i) {
    const auto c = static_cast<char>(text[i]);
    if (std::string_view(",+\"\\<>;").find(c) != std::string_view::npos || (c == '#' && i == 0) ||
        (c == ' ' && (i == 0 || i == size - 1))) {
      value += '\\';
    }
    value += c;
  }
  OPENSSL_free(text);
  return ToValidUtf8(value);
}

std::string FormatName(const X509_NAME* name) {
  std::vector<std::string> parts;
  for (const auto& [nid, label] : kNameAttributes) {
    std::vector<std::string> values;
    for (int i = -1; (i = X509_NAME_get_index_by_NID(name, nid, i)) >= 0;) {
      // Go keeps only the last of these two.
      if (nid == NID_commonName || nid == NID_serialNumber) values.clear();
      values.push_back(fmt::format("{}={}", label, AttributeValue(X509_NAME_get_entry(name, i))));
    }
    if (!values.empty()) parts.push_back(fmt::format("{}", fmt::join(values, "+")));
  }
  for (int i = X509_NAME_entry_count(name) - 1; i >= 0; --i) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
    const ASN1_OBJECT* type = X509_NAME_ENTRY_get_object(entry);
    const auto is_type = [&](const auto& known) { return known.first == OBJ_obj2nid(type); };
    if (std::ranges::any_of(kNameAttributes, is_type)) continue;
    std::array<char, 128> number{};
    OBJ_obj2txt(number.data(), number.size(), type, /*no_name=*/1);
    parts.push_back(fmt::format("{}={}", number.data(), AttributeValue(entry)));
  }
  return fmt::format("{}", fmt::join(parts, ","));
}

std::string DnsNames(const X509* certificate) {
  auto* names = static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr));
  std::vector<std::string> found;
  for (int i = 0; i < sk_GENERAL_NAME_num(names); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(names, i);
    if (name->type != GEN_DNS) continue;
    const std::span<const unsigned char> bytes = BytesOf(name->d.dNSName);
    found.emplace_back(bytes.begin(), bytes.end());
  }
  GENERAL_NAMES_free(names);
  return ToValidUtf8(fmt::format("{}", fmt::join(found, ",")));
}

// The epoch if it cannot be read.
WallTime ToWallTime(const ASN1_TIME* time) {
  std::tm fields{};
  return WallTime(std::chrono::seconds(ASN1_TIME_to_tm(time, &fields) ? timegm(&fields) : 0));
}

}  // namespace

std::pair<WallTime, WallTime> ValidityOf(const X509* certificate) {
  return {ToWallTime(X509_get0_notBefore(certificate)),
          ToWallTime(X509_get0_notAfter(certificate))};
}

WallTime EarliestExpiry(std::span<X509* const> chain) {
  WallTime earliest = WallTime::max();
  for (const X509* certificate : chain) {
    earliest = std::min(earliest, ToWallTime(X509_get0_notAfter(certificate)));
  }
  return earliest;
}

std::vector<X509*> ListOf(const STACK_OF(X509) * stack) {
  std::vector<X509*> list;
  list.reserve(std::max(sk_X509_num(stack), 0));
  for (int i = 0; i < sk_X509_num(stack); ++i) list.push_back(sk_X509_value(stack, i));
  return list;
}

void DescribeCertificate(const X509* certificate, TlsInfo& info) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  X509_digest(certificate, EVP_sha256(), digest.data(), &size);
  info.fingerprint_sha256 = Hex(std::span(digest).first(size));
  info.subject = FormatName(X509_get_subject_name(certificate));
  info.issuer = FormatName(X509_get_issuer_name(certificate));
  info.dns_names = DnsNames(certificate);
  info.serial_number = Hex(BytesOf(X509_get0_serialNumber(certificate)));
}

}  // namespace sloprobe::prober
