#include "prober/client/curl_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "base/version.h"
#include "prober/net/curl_version.h"

namespace sloprobe::prober {
namespace {

constexpr long kConnectSeconds = 10;

long CurlTlsVersions(config::TlsVersion least, config::TlsVersion most) {
  // Both by TlsVersion.
  constexpr std::array<long, 4> kLeast = {CURL_SSLVERSION_TLSv1_0, CURL_SSLVERSION_TLSv1_1,
                                          CURL_SSLVERSION_TLSv1_2, CURL_SSLVERSION_TLSv1_3};
  constexpr std::array<long, 4> kMost = {CURL_SSLVERSION_MAX_TLSv1_0, CURL_SSLVERSION_MAX_TLSv1_1,
                                         CURL_SSLVERSION_MAX_TLSv1_2, CURL_SSLVERSION_MAX_TLSv1_3};
  return kLeast.at(static_cast<size_t>(least)) | kMost.at(static_cast<size_t>(most));
}

class CurlCall final : public HttpCall {
 public:
  CurlCall(CURLM* multi, CurlRoots& roots, const ServerAccess& server, const HttpQuestion& question)
      : multi_(multi), max_unread_bytes_(server.max_unread_bytes) {
    SetConnection(server);
    SetAddress(server, question.path);
    SetIdentity(server);
    SetTrust(server, roots);
    SetMethod(question);
    SetHeaders(server);
    Set(CURLOPT_PRIVATE, this);
    Set(CURLOPT_ERRORBUFFER, error_text_.data());
    Set(CURLOPT_HEADERFUNCTION, &OnHeader);
    Set(CURLOPT_HEADERDATA, this);
    Set(CURLOPT_WRITEFUNCTION, &OnBody);
    Set(CURLOPT_WRITEDATA, this);
    if (curl_multi_add_handle(multi_, easy_) != CURLM_OK) Finish(CURLE_FAILED_INIT);
  }

  CurlCall(const CurlCall&) = delete;
  CurlCall& operator=(const CurlCall&) = delete;

  ~CurlCall() override {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_cleanup(easy_);
    curl_url_cleanup(url_);
    curl_slist_free_all(headers_);
    curl_slist_free_all(proxy_headers_);
    curl_slist_free_all(route_);
  }

  void Finish(CURLcode result) {
    finished = true;
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(easy_, CURLH_HEADER, -1, header)) != nullptr;) {
      headers.emplace_back(header->name, header->value);
    }
    if (result == CURLE_OK || !error.empty()) return;
    error = error_text_[0] != '\0' ? error_text_.data() : curl_easy_strerror(result);
    unverified = result == CURLE_PEER_FAILED_VERIFICATION;
    timed_out = result == CURLE_OPERATION_TIMEDOUT;
    if (system_roots_ != nullptr) error = system_roots_->ExplainLack(result).value_or(error);
  }

 private:
  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(easy_, option, value);
  }

  void SetPem(CURLoption option, std::string pem) {
    if (pem.empty()) return;
    curl_blob blob{.data = pem.data(), .len = pem.size(), .flags = CURL_BLOB_COPY};
    Set(option, &blob);
  }

  void SetConnection(const ServerAccess& server) {
    Set(CURLOPT_PROTOCOLS_STR, "http,https");
    if (server.proxy_url) Set(CURLOPT_PROXY, server.proxy_url->Reveal().c_str());
    if (!server.no_proxy.empty()) Set(CURLOPT_NOPROXY, server.no_proxy.c_str());
    Set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (server.http1_only) Set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    // A connection for each call, so that a dead one cannot swallow the retry too.
    Set(CURLOPT_FRESH_CONNECT, server.reuses_connections ? 0L : 1L);
    Set(CURLOPT_FORBID_REUSE, server.reuses_connections ? 0L : 1L);
    Set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    Set(CURLOPT_TIMEOUT_MS, static_cast<long>(std::chrono::ceil<Millis>(server.timeout).count()));
    Set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise cancelling a call waits for its name lookup, and so would shutting down.
    Set(CURLOPT_QUICK_EXIT, 1L);
  }

  void SetAddress(const ServerAccess& server, const std::string& path) {
    const std::string url = server.base_url.Reveal() + path;
    char* host = nullptr;
    if (server.tls_server_name.empty() ||
        curl_url_set(url_, CURLUPART_URL, url.c_str(), CURLU_GUESS_SCHEME) != CURLUE_OK ||
        curl_url_get(url_, CURLUPART_HOST, &host, 0) != CURLUE_OK) {
      Set(CURLOPT_URL, url.c_str());  // If it is malformed, the call's error says so.
      return;
    }
    // libcurl verifies the URL's host, so name that there and route it to the real one.
    route_ = curl_slist_append(route_, fmt::format("::{}:", host).c_str());
    curl_free(host);
    curl_url_set(url_, CURLUPART_HOST, server.tls_server_name.c_str(), 0);
    Set(CURLOPT_CONNECT_TO, route_);
    Set(CURLOPT_CURLU, url_);
  }

  void SetIdentity(const ServerAccess& server) {
    // A resumed session would keep the identity of a certificate that has been rotated.
    Set(CURLOPT_SSL_SESSIONID_CACHE, 0L);
    SetPem(CURLOPT_SSLCERT_BLOB, server.client_cert);
    SetPem(CURLOPT_SSLKEY_BLOB, server.client_key.Reveal());
    if (server.basic_auth) {
      Set(CURLOPT_USERNAME, server.basic_auth->user.Reveal().c_str());
      Set(CURLOPT_PASSWORD, server.basic_auth->password.Reveal().c_str());
    }
  }

  void SetTrust(const ServerAccess& server, CurlRoots& roots) {
    Set(CURLOPT_CA_CACHE_TIMEOUT, 0L);  // Or a changed file would go unread for a day.
    Set(CURLOPT_CAINFO, server.ca.file.empty() ? nullptr : server.ca.file.c_str());
    Set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    SetPem(CURLOPT_CAINFO_BLOB, server.ca.value.Reveal());
    if (const auto& versions = server.tls_versions) {
      Set(CURLOPT_SSLVERSION, CurlTlsVersions(versions->first, versions->second));
    }
    if (server.insecure_skip_verify) {
      Set(CURLOPT_SSL_VERIFYPEER, 0L);
      Set(CURLOPT_SSL_VERIFYHOST, 0L);
    }
    // An https proxy is verified even if the server is not.
    const bool may_use_proxy = !server.proxy_url || !server.proxy_url->empty();
    if (server.ca.empty() && (!server.insecure_skip_verify || may_use_proxy)) {
      system_roots_ = &roots;
      roots.LendTo(easy_);
    }
  }

  void SetMethod(const HttpQuestion& question) {
    if (question.method != "GET") Set(CURLOPT_CUSTOMREQUEST, question.method.c_str());
    if (question.body.empty()) return;
    Set(CURLOPT_POSTFIELDSIZE, static_cast<long>(question.body.size()));
    Set(CURLOPT_COPYPOSTFIELDS, question.body.data());
    headers_ = curl_slist_append(headers_, ("Content-Type: " + question.content_type).c_str());
  }

  void SetHeaders(const ServerAccess& server) {
    Set(CURLOPT_USERAGENT, fmt::format("sloprobe/{}", Version()).c_str());
    if (server.accept_compression) Set(CURLOPT_ACCEPT_ENCODING, "");
    for (const Secret& line : server.headers) {
      headers_ = curl_slist_append(headers_, line.Reveal().c_str());
    }
    Set(CURLOPT_HTTPHEADER, headers_);
    for (const Secret& line : server.proxy_headers) {
      proxy_headers_ = curl_slist_append(proxy_headers_, line.Reveal().c_str());
    }
    Set(CURLOPT_PROXYHEADER, proxy_headers_);
  }

  static size_t OnHeader(char* /*line*/, size_t /*one*/, size_t size, CurlCall* call) {
    long code = 0;
    curl_off_t seconds = 0;
    curl_easy_getinfo(call->easy_, CURLINFO_RESPONSE_CODE, &code);
    curl_easy_getinfo(call->easy_, CURLINFO_RETRY_AFTER, &seconds);
    call->status = static_cast<int>(code);
    call->retry_after = std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, 86'400));
    return size;
  }

  static size_t OnBody(char* data, size_t /*one*/, size_t size, CurlCall* call) {
    if (call->body.size() + size > call->max_unread_bytes_) {
      call->too_large = true;
      call->error = fmt::format("one answer is larger than {} MiB", call->max_unread_bytes_ >> 20);
      return CURL_WRITEFUNC_ERROR;
    }
    call->body.append(data, size);
    return size;
  }

  CURLM* multi_;
  size_t max_unread_bytes_;
  CurlRoots* system_roots_ = nullptr;  // Null unless the call trusts them.
  CURL* easy_ = curl_easy_init();
  CURLU* url_ = curl_url();
  curl_slist* headers_ = nullptr;
  curl_slist* proxy_headers_ = nullptr;
  curl_slist* route_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
};

}  // namespace

CurlClient::CurlClient() : multi_(NewCurlMulti()) {}

CurlClient::~CurlClient() { curl_multi_cleanup(multi_); }

std::unique_ptr<HttpCall> CurlClient::Start(const ServerAccess& server,
                                            const HttpQuestion& question) {
  return std::make_unique<CurlCall>(multi_, roots_, server, question);
}

void CurlClient::Exchange(Duration patience) {
  const Millis wait = std::chrono::ceil<Millis>(
      std::clamp<Duration>(patience, Duration::zero(), std::chrono::minutes(1)));
  curl_multi_poll(multi_, nullptr, 0, static_cast<int>(wait.count()), nullptr);
  int remaining = 0;
  curl_multi_perform(multi_, &remaining);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &remaining)) {
    CurlCall* call = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
    call->Finish(message->data.result);
  }
}

void CurlClient::Interrupt() { curl_multi_wakeup(multi_); }

}  // namespace sloprobe::prober
