#ifndef SLOPROBE_PROBER_NET_CURL_TRANSFER_H_
#define SLOPROBE_PROBER_NET_CURL_TRANSFER_H_

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "prober/net/curl_multi.h"
#include "prober/net/transfer.h"

namespace sloprobe::prober {

// A transfer through libcurl, which has TLS, HTTP/2 and 3, and proxies.
class CurlTransfer final : public Transfer {
 public:
  CurlTransfer(CurlMulti& multi, TransferRequest request, Listener& listener);
  ~CurlTransfer() override;

  void Start() override;

 private:
  friend class CurlMulti;

  struct FreeList {
    void operator()(curl_slist* list) const { curl_slist_free_all(list); }
  };
  using HeaderList = std::unique_ptr<curl_slist, FreeList>;

  // Null without the memory for it. In `more`, "Name:" stops libcurl from adding that header.
  static HeaderList ListHeaders(const HeaderLines& lines, std::vector<std::string> more);
  static curl_socket_t OnOpenSocket(void* self, curlsocktype purpose, curl_sockaddr* address);
  static CURLcode OnTlsContext(CURL* easy, void* context, void* self);
  static int OnConnected(void* self, char* peer, char* local, int peer_port, int local_port);
  static size_t OnHeaderLine(char* data, size_t size, size_t count, void* self);
  static size_t OnData(char* data, size_t size, size_t count, void* self);

  bool SetFixedOptions();
  bool SetRequestOptions();
  bool SetProxyOptions();
  // Ends the transfer as our fault, once libcurl has returned.
  void Abandon(std::string message);
  void Finish(CURLcode code);
  Fault Explain(CURLcode code) const;

  CurlMulti& multi_;
  CURL* easy_ = nullptr;
  HeaderList headers_;
  HeaderList connect_headers_;
  bool large_buffer_ = false;
  bool socket_opened_ = false;
  bool proxy_tls_attached_ = false;
  std::unique_ptr<Timer> abandonment_;
  std::array<char, CURL_ERROR_SIZE> curl_error_{};
};

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_CURL_TRANSFER_H_
