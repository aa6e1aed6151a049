#include "prober/net/tls_session.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <tuple>
#include <utility>

#include "base/status.h"
#include "prober/net/certificate_facts.h"
#include "prober/net/peer_verification.h"

namespace sloprobe::prober {
namespace {

using SharedSession = std::shared_ptr<TlsSession>;

// In blackbox_exporter's order, so that a server picks the same one for both. It is the cheapest.
constexpr const char* kTls13Suites =
    "TLS_AES_128_GCM_SHA256:TLS_AES_256_GCM_SHA384:TLS_CHACHA20_POLY1305_SHA256";

void ReleaseSession(void* /*context*/, void* session, CRYPTO_EX_DATA* /*data*/, int /*index*/,
                    long /*number*/, void* /*pointer*/) {
  delete static_cast<SharedSession*>(session);
}

// Where an SSL_CTX holds its session. Asio has taken the usual place.
int SessionSlot() {
  static const int kSlot = SSL_CTX_get_ex_new_index(0, nullptr, nullptr, nullptr, ReleaseSession);
  return kSlot;
}

int WireVersion(config::TlsVersion version) { return TLS1_VERSION + static_cast<int>(version); }

std::string VersionName(int wire_version) {
  // OpenSSL gives QUIC's own version, which is lower than any of TLS. QUIC has only TLS 1.3.
  if (wire_version < TLS1_VERSION) wire_version = TLS1_3_VERSION;
  return fmt::format("TLS 1.{}", wire_version - TLS1_VERSION);
}

// Ask this first in a callback: over QUIC, most other calls would wait for a lock that is held.
bool IsBeforeTls13(const SSL* connection) {
  return SSL_version(connection) >= TLS1_VERSION && SSL_version(connection) < TLS1_3_VERSION;
}

bool UsesDhe(const SSL_CIPHER* cipher) {
  return cipher != nullptr && SSL_CIPHER_get_kx_nid(cipher) == NID_kx_dhe;
}

// Adds no cipher that the system's settings leave out.
bool DropDhe(SSL_CTX* context) {
  const STACK_OF(SSL_CIPHER)* offered = SSL_CTX_get_ciphers(context);
  std::string kept;
  for (int i = 0; i < sk_SSL_CIPHER_num(offered); ++i) {
    const SSL_CIPHER* cipher = sk_SSL_CIPHER_value(offered, i);
    if (!UsesDhe(cipher)) kept.append(SSL_CIPHER_get_name(cipher)).append(":");
  }
  return SSL_CTX_set_cipher_list(context, kept.c_str()) == 1;
}

// It may not, as when its settings ask for a FIPS module that is not there. libcurl would report
// that as a failed connection.
absl::Status CheckThatOpenSslWorks() {
  static std::atomic<bool> works = false;
  if (works) return absl::OkStatus();
  ERR_clear_error();
  SSL_CTX* trial = SSL_CTX_new(TLS_client_method());
  if (trial == nullptr) {
    return Invalid(
        "OpenSSL cannot set up TLS: {}; check openssl.cnf, or name another in OPENSSL_CONF",
        TakeOpenSslError("out of memory"));
  }
  SSL_CTX_free(trial);
  works = true;
  return absl::OkStatus();
}

}  // namespace

std::string TakeOpenSslError(std::string_view otherwise) {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return std::string(reason != nullptr ? reason : otherwise);
}

absl::StatusOr<SharedSession> TlsSession::Create(CertificateCache& certificates,
                                                 const config::TlsConfig& config, std::string name,
                                                 bool detailed) {
  if (absl::Status broken = CheckThatOpenSslWorks(); !broken.ok()) return broken;
  SharedSession session(new TlsSession);
  if (name.ends_with('.')) name.pop_back();
  session->name_ = std::move(name);
  session->detailed_ = detailed;
  session->min_version_ = config.min_version;
  session->max_version_ = config.max_version;
  if (!config.insecure_skip_verify) {
    absl::StatusOr<std::shared_ptr<TrustStore>> trust = certificates.Trust(config.ca);
    if (!trust.ok()) return trust.status();
    session->trust_ = *std::move(trust);
  }
  if (!config.cert.empty()) {
    auto identity = certificates.ClientIdentity(config.cert, config.key);
    if (!identity.ok()) return identity.status();
    session->identity_ = *std::move(identity);
  }
  return session;
}

bool TlsSession::Attach(SSL_CTX* context) {
  // Level 1 takes the keys that Go takes. TLS 1.0 and 1.1 need level 0.
  SSL_CTX_set_security_level(context, min_version_ < config::TlsVersion::kTls12 ? 0 : 1);
  SSL_CTX_clear_options(context, SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1);
  // Appliances often lack RFC 5746, and many servers end a response with no TLS goodbye.
  SSL_CTX_set_options(context, SSL_OP_LEGACY_SERVER_CONNECT | SSL_OP_IGNORE_UNEXPECTED_EOF);
  // The curves that blackbox_exporter offers, in its order. Some systems put P-384 first, which
  // adds half to a probe's cost. If OpenSSL lacks one, as in FIPS mode, the system's list stays.
  if (SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384:P-521") != 1) ERR_clear_error();
  if (SSL_CTX_set_ciphersuites(context, kTls13Suites) != 1) ERR_clear_error();
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_cert_verify_callback(context, OnCertificates, this);
  SSL_CTX_set_info_callback(context, OnProgress);
  chatter_limit_.Attach(context, error_);

  auto* owner = new SharedSession(shared_from_this());
  const bool owned = SSL_CTX_set_ex_data(context, SessionSlot(), owner) == 1;
  if (!owned) delete owner;
  if (owned && SSL_CTX_set_min_proto_version(context, WireVersion(min_version_)) == 1 &&
      SSL_CTX_set_max_proto_version(context, WireVersion(max_version_)) == 1 &&
      (offers_dhe_ || DropDhe(context)) && (!identity_ || PresentIdentity(context))) {
    return true;
  }
  error_ = fmt::format("cannot set up TLS: {}", TakeOpenSslError("out of memory"));
  return false;
}

bool TlsSession::PresentIdentity(SSL_CTX* context) const {
  if (SSL_CTX_use_cert_and_key(context, identity_->chain.front().get(), identity_->key.get(),
                               nullptr, /*override=*/1) != 1) {
    return false;
  }
  return std::ranges::all_of(std::span(identity_->chain).subspan(1), [&](const auto& issuer) {
    return SSL_CTX_add1_chain_cert(context, issuer.get()) == 1;
  });
}

int TlsSession::OnCertificates(X509_STORE_CTX* verification, void* self) {
  return static_cast<TlsSession*>(self)->Verify(verification) ? 1 : 0;
}

bool TlsSession::Verify(X509_STORE_CTX* verification) {
  const STACK_OF(X509)* sent = X509_STORE_CTX_get0_untrusted(verification);
  const X509* leaf = X509_STORE_CTX_get0_cert(verification);
  if (!info_) info_.emplace();
  info_->earliest_expiry = EarliestExpiry(ListOf(sent));
  std::tie(info_->leaf_start, info_->leaf_expiry) = ValidityOf(leaf);
  if (detailed_) DescribeCertificate(leaf, *info_);
  if (!trust_) return true;

  const absl::StatusOr<WallTime> expiry = VerifyPeer(verification, name_, *trust_);
  if (expiry.ok()) {
    info_->chain_expiry = *expiry;
  } else {
    error_ = Message(expiry.status());
  }
  return expiry.ok();
}

// libcurl has had its say by now, and offers no later chance.
void TlsSession::CompleteHello(SSL* connection) {
  // It knows the peer only by its address.
  const bool named = !name_.empty() && !IpAddress::Parse(name_);
  SSL_ctrl(connection, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
           named ? name_.data() : nullptr);
  // Before 8.10 it always offers HTTP/1.1 too, which a server may prefer.
  constexpr std::array<unsigned char, 3> kHttp2 = {2, 'h', '2'};
  if (only_http2_) SSL_set_alpn_protos(connection, kHttp2.data(), kHttp2.size());
}

void TlsSession::OnProgress(const SSL* connection, int where, int value) {
  if ((where & (SSL_CB_HANDSHAKE_START | SSL_CB_HANDSHAKE_DONE | SSL_CB_ALERT)) == 0) return;
  TlsSession& session = **static_cast<SharedSession*>(
      SSL_CTX_get_ex_data(SSL_get_SSL_CTX(connection), SessionSlot()));

  if (where == SSL_CB_HANDSHAKE_START && !session.started_) {
    session.started_ = std::chrono::steady_clock::now();
    session.CompleteHello(const_cast<SSL*>(connection));
  } else if (where == SSL_CB_HANDSHAKE_DONE && !session.established_) {
    session.established_ = std::chrono::steady_clock::now();
    // Without RFC 5746, a second handshake could be spliced onto a stranger's first.
    if (IsBeforeTls13(connection) &&
        SSL_get_secure_renegotiation_support(const_cast<SSL*>(connection)) == 0) {
      SSL_set_options(const_cast<SSL*>(connection), SSL_OP_NO_RENEGOTIATION);
    }
    if (session.detailed_ && session.info_) {
      session.info_->version = VersionName(SSL_version(connection));
      session.info_->cipher = SSL_CIPHER_standard_name(SSL_get_current_cipher(connection));
    }
  } else if (where == SSL_CB_WRITE_ALERT && (value & 0xff) == SSL_AD_CLOSE_NOTIFY) {
    // Or libcurl 8.9 and later would keep the socket, beyond its probe, for the peer's goodbye.
    SSL_set_shutdown(const_cast<SSL*>(connection), SSL_SENT_SHUTDOWN | SSL_RECEIVED_SHUTDOWN);
  } else if (where == SSL_CB_WRITE_ALERT && value >> 8 == SSL3_AL_FATAL && !session.established_) {
    session.refused_dhe_ = session.error_.empty() && IsBeforeTls13(connection) &&
                           UsesDhe(SSL_get_pending_cipher(connection));
  } else if (where == SSL_CB_READ_ALERT && value >> 8 == SSL3_AL_FATAL && session.error_.empty()) {
    const bool wants_certificate = (value & 0xff) == SSL_AD_CERTIFICATE_REQUIRED;
    session.error_ =
        fmt::format("the server sent the TLS alert \"{}\"",
                    wants_certificate ? "certificate required" : SSL_alert_desc_string_long(value));
  }
}

}  // namespace sloprobe::prober
