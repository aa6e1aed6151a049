#include "app/import/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string_view>

#include "base/nearest.h"
#include "base/plain_name.h"
#include "base/secret.h"
#include "base/text.h"
#include "monitor/discovery/service/service_name.h"

namespace sloprobe::app {
namespace {

// Comparing every name with every other takes too long beyond this, and nobody reads so many.
constexpr size_t kMostSuggestions = 20;

bool LooksLikeUrl(std::string_view name) {
  return name.find("://") != std::string_view::npos ||
         (name.find_first_of(":/?") != std::string_view::npos &&
          name.find(' ') == std::string_view::npos);
}

// One spelling for the URLs that ask for the same thing. It keeps the query's values.
std::string CanonicalUrl(std::string_view url) {
  const std::string shown = RedactUrl(url);
  std::string_view rest = std::string_view(shown).substr(0, shown.find('?'));
  std::string scheme = "http";
  if (const size_t end = rest.find("://"); end < rest.find('/')) {
    scheme = ToLower(rest.substr(0, end));
    rest.remove_prefix(end + 3);
  }
  std::string host = ToLower(rest.substr(0, rest.find('/')));
  const std::string_view path = rest.size() > host.size() ? rest.substr(host.size()) : "/";
  if ((scheme == "http" && host.ends_with(":80")) ||
      (scheme == "https" && host.ends_with(":443"))) {
    host.erase(host.rfind(':'));
  }
  url = url.substr(0, url.find('#'));
  return fmt::format("{}://{}{}{}", scheme, host, path,
                     url.substr(std::min(url.find('?'), url.size())));
}

// A URL whose host has the form of a Service's.
struct ServiceUrl {
  monitor::ServiceName service;
  // The same for every spelling of one probe. A bare host, or host and port, is not an HTTP probe.
  std::string probe;
};

std::optional<ServiceUrl> AsServiceUrl(const std::string& url, const Cluster& cluster) {
  const std::string canonical = CanonicalUrl(url);
  const size_t start = canonical.find("://") + 3;
  const size_t end = canonical.find_first_of(":/", start);
  const std::string host = canonical.substr(start, end - start);
  // A name with no namespace depends on where the old prober ran.
  if (host.find('.') == std::string::npos) return std::nullopt;

  std::optional<monitor::ServiceName> name =
      monitor::ParseServiceName(host, {.domain = cluster.domain});
  const bool of_this_cluster = name.has_value();
  // The import may run outside the cluster, where its domain is not known.
  if (const size_t suffix = host.find(".svc."); !name && suffix != std::string::npos) {
    name = monitor::ParseServiceName(host.substr(0, suffix + 4), {});
    if (name && !name->certain) return std::nullopt;
    if (name) name->certain = host.substr(suffix) == ".svc.cluster.local";
  }
  if (!name) return std::nullopt;
  const std::string spelling = of_this_cluster ? name->key.ToString() : host;
  if (url.find_first_of("/?") == std::string::npos) {
    return ServiceUrl{*name, spelling + url.substr(std::min(url.find(':'), url.size()))};
  }
  return ServiceUrl{*name, canonical.substr(0, start) + spelling + canonical.substr(end)};
}

class TargetIndex {
 public:
  TargetIndex(const std::vector<KnownTarget>& known, const Cluster& cluster) {
    for (const KnownTarget& target : known) {
      names_.push_back(target.name);
      if (target.only_imported) only_imported_.insert(target.name);
      const bool configured = !target.url.empty();
      by_[configured ? kName : kStoredName][target.name].insert(target.name);
      by_[kPlainName][PlainName(target.name)].insert(target.name);
      if (!target.renamed_from.empty()) by_[kFormerName][target.renamed_from].insert(target.name);
      if (configured) by_[kUrl][CanonicalUrl(target.url)].insert(target.name);
      if (const auto url = AsServiceUrl(target.url, cluster); url && url->service.certain) {
        by_[kServiceUrl][url->probe].insert(target.name);
      }
      // An adopted target's name is its URL, perhaps with "#module".
      if (!configured && LooksLikeUrl(target.name)) {
        by_[kStoredUrl][CanonicalUrl(target.name)].insert(target.name);
      }
    }
  }

  // The names that the first rule to give any gives.
  std::set<std::string> Find(const std::string& source,
                             const std::optional<ServiceUrl>& url) const {
    const std::array<std::string, kRuleCount> keys = {source,
                                                      source,
                                                      CanonicalUrl(source),
                                                      url ? url->probe : "",
                                                      source,
                                                      CanonicalUrl(PublicName(source)),
                                                      PlainName(source)};
    for (size_t rule = 0; rule < kRuleCount; ++rule) {
      const auto found = by_[rule].find(keys[rule]);
      if (found != by_[rule].end()) return found->second;
    }
    return {};
  }

  bool IsConfigured(const std::string& name) const {
    return by_[kName].contains(name) || by_[kFormerName].contains(name);
  }
  bool NoneWasProbed(const std::set<std::string>& names) const {
    return std::ranges::all_of(names,
                               [&](const auto& name) { return only_imported_.contains(name); });
  }
  bool IsStored(const std::string& name) const { return by_[kStoredName].contains(name); }
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  // In order of precedence.
  enum Rule {
    kName,
    kFormerName,
    kUrl,
    kServiceUrl,
    kStoredName,
    kStoredUrl,
    kPlainName,
    kRuleCount
  };

  std::array<std::map<std::string, std::set<std::string>>, kRuleCount> by_;
  std::vector<std::string_view> names_;
  std::set<std::string> only_imported_;
};

// Gives the URLs of a Service to the target that discovery makes of it, or will. Only the server
// learns which port and path the annotations ask for, so the source must have just one.
class ServiceMatcher {
 public:
  // It borrows both.
  ServiceMatcher(const TargetIndex& index, const config::KubernetesSettings& settings)
      : index_(index), settings_(settings) {}

  // Call for every URL that no other rule matches, before Match.
  void Offer(const ServiceUrl& url) {
    probes_[url.service.key].insert(url.probe);
    if (url.service.certain) certain_.insert(url.service.key);
  }

  // False, with `match` as it was, if the URL is not that of such a Service.
  bool Match(const ServiceUrl& url, NameMatch& match) const {
    const std::string name = url.service.key.ToString();
    // A configured target has a URL of its own, which did not match.
    if (index_.IsConfigured(name)) return false;
    if (!index_.IsStored(name) && !MayBeDiscovered(url.service.key)) return false;
    if (const size_t count = probes_.at(url.service.key).size(); count > 1) {
      match.problem = fmt::format(
          "it is one of {} different probes of the Service {}; import only the one that its "
          "annotations describe",
          count, Quote(name));
    } else {
      match.target = name;
      match.is_new = !index_.IsStored(name);
    }
    return true;
  }

 private:
  // "example.com" has the form of "cart.shop", so something else must show that to be a Service.
  bool MayBeDiscovered(const config::ObjectKey& key) const {
    for (const config::AutoRule& rule : settings_.auto_rules) {
      if (rule.kind == config::ObjectKind::kService && MayBeIn(rule.namespaces, key)) return true;
    }
    return settings_.discover &&
           std::ranges::count(settings_.kinds, config::ObjectKind::kService) > 0 &&
           MayBeIn({}, key);
  }

  bool MayBeIn(const std::vector<std::string>& namespaces, const config::ObjectKey& key) const {
    if (!namespaces.empty()) return std::ranges::count(namespaces, key.ns) > 0;
    if (settings_.namespaces.empty()) return certain_.contains(key);
    return std::ranges::count(settings_.namespaces, key.ns) > 0;
  }

  const TargetIndex& index_;
  const config::KubernetesSettings& settings_;
  std::map<config::ObjectKey, std::set<std::string>> probes_;
  std::set<config::ObjectKey> certain_;
};

// URLs that differ only in a query value have one public name, but are not one target.
void RefuseCollisions(std::vector<NameMatch>& matches) {
  std::map<std::pair<std::string, std::string>, std::set<std::string>> urls;
  const auto key = [](const NameMatch& match) {
    return std::pair(match.target, CanonicalUrl(RedactUrl(match.source)));
  };
  for (const NameMatch& match : matches) urls[key(match)].insert(CanonicalUrl(match.source));
  for (NameMatch& match : matches) {
    if (match.target.empty() || urls[key(match)].size() == 1) continue;
    match = {.source = match.source,
             .problem = "another URL differs only in a query value; configure a target for each"};
  }
}

}  // namespace

std::string PublicName(const std::string& name) {
  return LooksLikeUrl(name) ? RedactUrl(name) : name;
}

std::vector<NameMatch> MatchNames(const std::vector<std::string>& sources,
                                  const std::vector<KnownTarget>& known, bool keep_unmatched,
                                  const Cluster& cluster) {
  const TargetIndex index(known, cluster);
  ServiceMatcher services(index, cluster.settings);
  for (const std::string& source : sources) {
    const std::optional<ServiceUrl> url = AsServiceUrl(source, cluster);
    if (url && index.NoneWasProbed(index.Find(source, url))) services.Offer(*url);
  }
  std::vector<NameMatch> matches;
  size_t unmatched = 0;
  for (const std::string& source : sources) {
    NameMatch& match = matches.emplace_back(NameMatch{.source = source});
    const std::optional<ServiceUrl> url = AsServiceUrl(source, cluster);
    const std::set<std::string> found = index.Find(source, url);
    if (url && index.NoneWasProbed(found) && services.Match(*url, match)) continue;
    if (found.size() == 1) {
      match.target = *found.begin();
    } else if (found.size() > 1) {
      match.problem = fmt::format("it is the {} of both {} and {}",
                                  PlainName(source) == PlainName(*found.begin()) ? "name" : "URL",
                                  Quote(*found.begin()), Quote(*found.rbegin()));
    } else if (keep_unmatched && !PublicName(source).empty()) {
      match.target = PublicName(source);
      match.is_new = true;
    } else {
      match.problem = kMatchesNoTarget;
      if (++unmatched <= kMostSuggestions) match.problem += DidYouMean(source, index.names());
    }
  }
  RefuseCollisions(matches);
  return matches;
}

}  // namespace sloprobe::app
