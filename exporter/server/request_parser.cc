#include "exporter/server/request_parser.h"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/version.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "base/url.h"

namespace sloprobe::exporter {
namespace {

namespace beast = boost::beast;

std::string DecodeQueryText(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return PercentDecode(spaced);
}

// A request that was meant for a proxy starts with "http://host".
std::string_view WithoutOrigin(std::string_view target) {
  const AddressParts parts = SplitAddress(target);
  if (parts.scheme.empty()) return target;
  return parts.rest.starts_with('/') ? parts.rest : "/";
}

}  // namespace

class RequestParser::Impl : public beast::http::basic_parser<true> {
 public:
  Request request;
  bool http11 = true;
  size_t body_bytes = 0;  // With their chunk framing.

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;

  void on_request_impl(beast::http::verb /*verb*/, Text method, Text target, int version,
                       Error& /*error*/) override {
    const std::string_view local = WithoutOrigin(target);
    const size_t mark = local.find('?');
    request.method = method;
    request.path = PercentDecode(local.substr(0, mark));
    if (mark != std::string_view::npos) request.query = ParseQuery(local.substr(mark + 1));
    request.headers.reserve(8);
    http11 = version >= 11;
  }

  void on_field_impl(beast::http::field /*field*/, Text name, Text value,
                     Error& /*error*/) override {
    if (!is_header_done()) request.headers.emplace_back(name, value);
  }

#if BOOST_VERSION >= 109000
  void on_trailer_field_impl(beast::http::field /*field*/, Text /*name*/, Text /*value*/,
                             Error& /*error*/) override {}
#endif

  size_t on_body_impl(Text body, Error& /*error*/) override {
    request.body += body;
    return body.size();
  }
  size_t on_chunk_body_impl(uint64_t /*remain*/, Text body, Error& error) override {
    return on_body_impl(body, error);
  }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, Error& /*error*/) override {
  }
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<uint64_t>& /*length*/, Error& /*error*/) override {}
  void on_chunk_header_impl(uint64_t /*size*/, Text /*extensions*/, Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}
};

RequestParser::RequestParser() : impl_(std::make_unique<Impl>()) {
  impl_->header_limit(kMaxRequestHeadBytes);
  impl_->body_limit(kMaxRequestBodyBytes);
}

RequestParser::~RequestParser() = default;

RequestParser::Progress RequestParser::Feed(std::string& input) {
  if (!impl_->is_header_done()) {
    // Beast's own limit applies to the first line and to the rest apart, so it allows twice this.
    input.erase(0, input.find_first_not_of("\r\n"));
    const std::string_view head = std::string_view(input).substr(0, kMaxRequestHeadBytes);
    if (head.find("\r\n\r\n") == std::string_view::npos) {
      // A TLS handshake, above all, would otherwise wait for its timeout.
      const bool is_text = head.empty() || (head.front() >= 'A' && head.front() <= 'z');
      if (!is_text || head.find("\n\n") != std::string_view::npos) return Progress::kMalformed;
      return head.size() < kMaxRequestHeadBytes ? Progress::kNeedMore : Progress::kHeadTooLarge;
    }
  }

  beast::error_code error;
  while (!error && !impl_->is_done() && !input.empty()) {
    const bool in_body = impl_->is_header_done();
    const size_t used = impl_->put(boost::asio::const_buffer(input.data(), input.size()), error);
    input.erase(0, used);
    if (in_body) impl_->body_bytes += used;
  }
  if (error == beast::http::error::body_limit) return Progress::kBodyTooLarge;
  if (error && error != beast::http::error::need_more) return Progress::kMalformed;
  if (impl_->is_done()) return Progress::kDone;
  if (!impl_->is_header_done()) return Progress::kMalformed;
  return impl_->body_bytes + input.size() > kMaxRequestBodyBytes ? Progress::kBodyTooLarge
                                                                 : Progress::kNeedMore;
}

Request RequestParser::TakeRequest() { return std::move(impl_->request); }
bool RequestParser::http11() const { return impl_->http11; }
bool RequestParser::keep_alive() const { return impl_->keep_alive(); }

Fields ParseQuery(std::string_view query) {
  Fields fields;
  for (const std::string_view pair : Split(query, '&')) {
    if (pair.empty()) continue;
    const size_t equals = pair.find('=');
    const std::string_view value = equals == std::string_view::npos ? "" : pair.substr(equals + 1);
    fields.emplace_back(DecodeQueryText(pair.substr(0, equals)), DecodeQueryText(value));
  }
  return fields;
}

}  // namespace sloprobe::exporter
