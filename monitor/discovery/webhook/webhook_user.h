#ifndef SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_USER_H_
#define SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_USER_H_

#include <array>
#include <optional>
#include <vector>

#include "config/cluster_terms.h"
#include "monitor/discovery/api/metadata.h"
#include "monitor/discovery/api/resource.h"

namespace sloprobe::monitor {

inline constexpr std::array<Resource, 4> kWebhookResources = {{
    {.api = "/apis/admissionregistration.k8s.io/v1",
     .plural = "validatingwebhookconfigurations",
     .kind = "ValidatingWebhookConfiguration",
     .namespaced = false},
    {.api = "/apis/admissionregistration.k8s.io/v1",
     .plural = "mutatingwebhookconfigurations",
     .kind = "MutatingWebhookConfiguration",
     .namespaced = false},
    {.api = "/apis/apiregistration.k8s.io/v1",
     .plural = "apiservices",
     .kind = "APIService",
     .namespaced = false},
    // With its schemas, each can be a megabyte or more.
    {.api = "/apis/apiextensions.k8s.io/v1",
     .plural = "customresourcedefinitions",
     .kind = "CustomResourceDefinition",
     .namespaced = false,
     .page_size = 20},
}};

// An object that has the API server call others: a webhook configuration, an APIService, or a CRD
// with a conversion webhook.
struct WebhookUser {
  struct Call {
    bool operator==(const Call&) const = default;

    // For a call to a URL, this has no namespace and the name of the object.
    config::ObjectKey service;
    config::Handshake handshake;
  };

  // Absent if it calls nothing.
  static std::optional<WebhookUser> Read(const Resource& resource, JsonView object);
  bool operator==(const WebhookUser&) const = default;

  Metadata metadata;
  std::vector<Call> calls;
};

}  // namespace sloprobe::monitor

#endif  // SLOPROBE_MONITOR_DISCOVERY_WEBHOOK_WEBHOOK_USER_H_
