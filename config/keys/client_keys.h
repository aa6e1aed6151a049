#ifndef SLOPROBE_CONFIG_KEYS_CLIENT_KEYS_H_
#define SLOPROBE_CONFIG_KEYS_CLIENT_KEYS_H_

#include <string>
#include <string_view>
#include <vector>

#include "config/client.h"
#include "config/yaml/reader.h"

// The keys that say how to reach a target: TLS, headers, credentials and proxies.

namespace sloprobe::config {

// A secret given as `text` or as `file`.
InlineOrFile ReadInlineOrFile(const yaml::Value& text, const yaml::Value& file);

TlsVersion ReadTlsVersion(const yaml::Value& value, TlsVersion fallback);
TlsConfig ReadTlsConfig(const yaml::Value& value);

// Returns `word`, after reporting it at `place` unless HTTP allows it as a name or a method.
std::string CheckedToken(const yaml::Value& place, std::string_view word);

// Reports text that would end its header line, without quoting it.
void CheckOneLine(const yaml::Value& value);

// Each name has a value, a list of values, or the keys `values`, `secrets` and `files`.
std::vector<Header> ReadHeaders(const yaml::Value& value);

// Takes its keys from among others in `fields`.
HttpClient ReadHttpClient(yaml::Fields& fields);

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_KEYS_CLIENT_KEYS_H_
