#include "prober/net/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "base/status.h"
#include "prober/net/system_roots.h"

namespace sloprobe::prober {
namespace {

constexpr Duration kSystemRootsCheck = std::chrono::seconds(10);
// Only reloads and rotated caBundles add keys, so a cache is seldom emptied at this size.
constexpr size_t kMaxParsed = 4096;

OpenSslPtr<BIO> MemoryBio(std::string_view text) {
  return OpenSslPtr<BIO>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

// Without this, OpenSSL would ask the terminal.
int NoPassphrase(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) { return -1; }

// The DER of each certificate. Given the whole text, OpenSSL would stop at a damaged block.
std::vector<std::string> EncodedCertificates(std::string_view pem) {
  constexpr std::string_view kBegin = "-----BEGIN ";
  std::vector<std::string> certificates;
  for (size_t start = pem.find(kBegin); start != std::string_view::npos;) {
    const size_t next = pem.find(kBegin, start + 1);
    const OpenSslPtr<BIO> block = MemoryBio(pem.substr(start, next - start));
    unsigned char* der = nullptr;
    long size = 0;
    if (block && PEM_bytes_read_bio(&der, &size, nullptr, PEM_STRING_X509, block.get(),
                                    NoPassphrase, nullptr) == 1) {
      certificates.emplace_back(der, der + size);
      OPENSSL_free(der);
    }
    start = next;
  }
  ERR_clear_error();
  return certificates;
}

template <typename Encoded>
std::vector<OpenSslPtr<X509>> DecodeCertificates(const Encoded& all) {
  std::vector<OpenSslPtr<X509>> certificates;
  for (const std::string& encoded : all) {
    const auto* der = reinterpret_cast<const unsigned char*>(encoded.data());
    if (X509* decoded = d2i_X509(nullptr, &der, std::ssize(encoded)))
      certificates.emplace_back(decoded);
  }
  ERR_clear_error();
  return certificates;
}

std::optional<unsigned long> NameHash(const X509_NAME* name) {
  int ok = 0;
  const unsigned long hash = X509_NAME_hash_ex(name, nullptr, nullptr, &ok);
  return ok ? std::optional(hash) : std::nullopt;
}

// Reads the subject alone, since it is the public key that takes OpenSSL 3 so long to decode.
std::optional<unsigned long> SubjectHash(const std::string& encoded) {
  const auto* der = reinterpret_cast<const unsigned char*>(encoded.data());
  const unsigned char* const end = der + encoded.size();
  long length = 0;
  int tag = 0;
  int tag_class = 0;
  const auto enter = [&] {
    return (ASN1_get_object(&der, &length, &tag, &tag_class, end - der) & 0x80) == 0;
  };
  // Into Certificate, then into TBSCertificate.
  for (int depth = 0; depth < 2; ++depth) {
    if (!enter()) return std::nullopt;
  }
  // Past the version, if there is one, and the serial number, algorithm, issuer and validity.
  for (int skipped = 0; skipped < 4; skipped += tag_class == V_ASN1_UNIVERSAL ? 1 : 0) {
    if (!enter()) return std::nullopt;
    der += length;
  }
  const OpenSslPtr<X509_NAME> subject(d2i_X509_NAME(nullptr, &der, end - der));
  return subject ? NameHash(subject.get()) : std::nullopt;
}

std::string_view PlaceOf(const config::InlineOrFile& setting, std::string_view key) {
  return setting.file.empty() ? key : setting.file;
}

const std::string& CacheKey(const config::InlineOrFile& setting) {
  return setting.file.empty() ? setting.value.Reveal() : setting.file;
}

std::string_view TextOf(const config::InlineOrFile& setting, const FileCache::Content& file) {
  return file ? *file : setting.value.Reveal();
}

}  // namespace

void OpenSslFree::operator()(BIO* bio) const { BIO_free(bio); }
void OpenSslFree::operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
void OpenSslFree::operator()(X509* certificate) const { X509_free(certificate); }
void OpenSslFree::operator()(X509_NAME* name) const { X509_NAME_free(name); }
void OpenSslFree::operator()(X509_STORE_CTX* verification) const {
  X509_STORE_CTX_free(verification);
}

std::vector<OpenSslPtr<X509>> ReadPemCertificates(std::string_view pem) {
  return DecodeCertificates(EncodedCertificates(pem));
}

OpenSslPtr<EVP_PKEY> ReadPemKey(std::string_view pem) {
  return OpenSslPtr<EVP_PKEY>(
      PEM_read_bio_PrivateKey(MemoryBio(pem).get(), nullptr, NoPassphrase, nullptr));
}

size_t TrustStore::Add(std::string_view pem) {
  size_t count = 0;
  for (std::string& encoded : EncodedCertificates(pem)) {
    if (const std::optional<unsigned long> hash = SubjectHash(encoded)) {
      by_subject_hash_[*hash].encoded.insert(std::move(encoded));
      ++count;
    }
  }
  ERR_clear_error();
  return count;
}

std::span<const OpenSslPtr<X509>> TrustStore::Namesakes(const X509_NAME* subject) {
  const std::optional<unsigned long> hash = NameHash(subject);
  const auto found = hash ? by_subject_hash_.find(*hash) : by_subject_hash_.end();
  if (found == by_subject_hash_.end()) return {};
  Group& group = found->second;
  if (!group.encoded.empty()) group.decoded = DecodeCertificates(std::exchange(group.encoded, {}));
  return group.decoded;
}

absl::StatusOr<std::shared_ptr<TrustStore>> CertificateCache::Trust(
    const config::InlineOrFile& ca) {
  if (ca.empty()) return SystemTrust();
  const absl::StatusOr<FileCache::Content> file = FileOf(ca);
  if (!file.ok()) return file.status();
  if (stores_.size() > kMaxParsed) stores_.clear();
  Parsed<TrustStore>& parsed = stores_[CacheKey(ca)];
  if (parsed.value && parsed.sources.front() == *file) return parsed.value;

  auto store = std::make_shared<TrustStore>();
  if (store->Add(TextOf(ca, *file)) == 0) {
    return Invalid("{} holds no PEM certificate", PlaceOf(ca, "tls_config.ca"));
  }
  parsed = {{*file}, store};
  return store;
}

absl::StatusOr<std::shared_ptr<TrustStore>> CertificateCache::SystemTrust() {
  const SteadyTime now = std::chrono::steady_clock::now();
  if (system_.value && now < next_system_check_) return system_.value;

  absl::StatusOr<std::vector<FileCache::Content>> sources = ReadSystemRoots(system_files_);
  if (!sources.ok()) return sources.status();
  if (!system_.value || *sources != system_.sources) {
    auto store = std::make_shared<TrustStore>();
    size_t count = 0;
    for (const FileCache::Content& source : *sources) count += store->Add(*source);
    if (count == 0) return NoSystemRoots();
    system_ = {*std::move(sources), std::move(store)};
  }
  next_system_check_ = now + kSystemRootsCheck;
  return system_.value;
}

absl::StatusOr<std::shared_ptr<const Identity>> CertificateCache::ClientIdentity(
    const config::InlineOrFile& cert, const config::InlineOrFile& key) {
  const absl::StatusOr<FileCache::Content> cert_file = FileOf(cert);
  if (!cert_file.ok()) return cert_file.status();
  const absl::StatusOr<FileCache::Content> key_file = FileOf(key);
  if (!key_file.ok()) return key_file.status();
  std::vector<FileCache::Content> sources = {*cert_file, *key_file};
  if (identities_.size() > kMaxParsed) identities_.clear();
  Parsed<const Identity>& parsed = identities_[CacheKey(cert) + '\0' + CacheKey(key)];
  if (parsed.value && parsed.sources == sources) return parsed.value;

  const absl::Cleanup clear_errors = ERR_clear_error;
  const std::string_view cert_place = PlaceOf(cert, "tls_config.cert");
  const std::string_view key_place = PlaceOf(key, "tls_config.key");
  auto identity = std::make_shared<Identity>();
  identity->chain = ReadPemCertificates(TextOf(cert, *cert_file));
  if (identity->chain.empty()) return Invalid("{} holds no PEM certificate", cert_place);
  identity->key = ReadPemKey(TextOf(key, *key_file));
  if (!identity->key) return Invalid("{} holds no unencrypted PEM private key", key_place);
  if (X509_check_private_key(identity->chain.front().get(), identity->key.get()) != 1) {
    return Invalid("{} is not the key of {}", key_place, cert_place);
  }
  parsed = {std::move(sources), std::move(identity)};
  return parsed.value;
}

absl::StatusOr<FileCache::Content> CertificateCache::FileOf(const config::InlineOrFile& setting) {
  if (setting.file.empty()) return FileCache::Content();
  return files_.Read(setting.file);
}

}  // namespace sloprobe::prober
