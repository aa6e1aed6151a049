#include "config/keys/masking.h"

#include <algorithm>
#include <array>

#include "base/secret.h"
#include "config/yaml/write.h"

namespace sloprobe::config {
namespace {

// Everything under one of these is masked.
constexpr std::array<std::string_view, 15> kSecretKeys = {
    "bearer_token",         "body",        "claims",          "client_certificate_key",
    "client_secret",        "credentials", "endpoint_params", "headers",
    "http_headers",         "key",         "metadata",        "password",
    "proxy_connect_header", "send",        "variables"};
constexpr std::array<std::string_view, 4> kUrlKeys = {"proxy_url", "targets", "token_url", "url"};

std::optional<std::string> MaskScalar(std::span<const std::string_view> path,
                                      std::string_view text) {
  // The names of modules and of labels are the user's, and mean nothing here.
  if (path.size() >= 2 && path.front() == "modules") path = path.subspan(2);
  if (path.empty() || text.empty() || (path.size() == 3 && path[1] == "labels")) {
    return std::nullopt;
  }
  if (std::ranges::find_first_of(path, kSecretKeys) != path.end()) {
    return std::string(kMaskedSecret);
  }
  if (std::ranges::count(kUrlKeys, path.back()) != 0) return RedactUrl(text);
  return std::nullopt;
}

}  // namespace

std::string MaskedYaml(const yaml::Node& node) { return yaml::Write(node, MaskScalar); }

}  // namespace sloprobe::config
