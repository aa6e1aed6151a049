#ifndef SLOPROBE_EXPORTER_SERVER_WEB_POLICY_H_
#define SLOPROBE_EXPORTER_SERVER_WEB_POLICY_H_

#include <openssl/types.h>

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "config/web_config.h"

namespace sloprobe::exporter {

// --web.config.file and the files that it names, as read at one moment.
struct WebPolicy {
  config::WebConfig config;
  std::shared_ptr<SSL_CTX> tls;  // Null: plain HTTP.
  std::string content;           // Of all those files, to tell when one has changed.
};

// Gives `previous`, which may be null, if no file has changed. The error names the file.
absl::StatusOr<std::shared_ptr<const WebPolicy>> LoadWebPolicy(
    const std::string& path, std::shared_ptr<const WebPolicy> previous = nullptr);

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_SERVER_WEB_POLICY_H_
