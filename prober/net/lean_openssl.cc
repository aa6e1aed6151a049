#include "prober/net/lean_openssl.h"

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace sloprobe::prober {
namespace {

constexpr unsigned long kFirstVersionToCacheDecoders = 0x30200000;
constexpr std::array<std::string_view, 5> kCertificateKeyTypes = {"RSA", "RSA-PSS", "EC", "ED25519",
                                                                  "ED448"};
constexpr std::array<std::string_view, 8> kCipherKindsOutsideTls = {
    "-192-", "-CFB", "-CTS", "-OCB", "-OFB", "-SIV", "-WRAP", "-XTS"};

// All are set once, before the lean provider is loaded. An empty entry ends each list.
OSSL_PROVIDER* default_provider = nullptr;
const std::vector<OSSL_ALGORITHM>* lean_decoders = nullptr;
const std::vector<OSSL_ALGORITHM>* lean_ciphers = nullptr;

std::string_view FirstName(const OSSL_ALGORITHM& algorithm) {
  const std::string_view names = algorithm.algorithm_names;
  return names.substr(0, names.find(':'));
}

bool DecodesCertificateKeys(const OSSL_ALGORITHM& decoder) {
  return std::string_view(decoder.property_definition).ends_with("=SubjectPublicKeyInfo") &&
         std::ranges::count(kCertificateKeyTypes, FirstName(decoder)) > 0;
}

bool MayServeTls(const OSSL_ALGORITHM& cipher) {
  return std::ranges::none_of(kCipherKindsOutsideTls, [&](std::string_view kind) {
    return FirstName(cipher).find(kind) != std::string_view::npos;
  });
}

// OpenSSL keeps pointers into the list for as long as the process lives.
const std::vector<OSSL_ALGORITHM>* SelectAlgorithms(int operation,
                                                    bool (*wanted)(const OSSL_ALGORITHM&)) {
  auto* selected = new std::vector<OSSL_ALGORITHM>;
  int no_cache = 0;
  for (const OSSL_ALGORITHM* algorithm =
           OSSL_PROVIDER_query_operation(default_provider, operation, &no_cache);
       algorithm != nullptr && algorithm->algorithm_names != nullptr; ++algorithm) {
    if (wanted(*algorithm)) selected->push_back(*algorithm);
  }
  selected->emplace_back();
  return selected;
}

const OSSL_ALGORITHM* LeanAlgorithms(void* /*context*/, int operation, int* no_cache) {
  const OSSL_ALGORITHM* all = OSSL_PROVIDER_query_operation(default_provider, operation, no_cache);
  if (operation == OSSL_OP_DECODER) return lean_decoders->data();
  return operation == OSSL_OP_CIPHER ? lean_ciphers->data() : all;
}

int LeanCapabilities(void* /*context*/, const char* name, OSSL_CALLBACK* callback, void* data) {
  return OSSL_PROVIDER_get_capabilities(default_provider, name, callback, data);
}

int StartLeanProvider(const OSSL_CORE_HANDLE* /*core*/, const OSSL_DISPATCH* /*offered*/,
                      const OSSL_DISPATCH** functions, void** context) {
  static const std::array<OSSL_DISPATCH, 3> kFunctions = {{
      {OSSL_FUNC_PROVIDER_QUERY_OPERATION, reinterpret_cast<void (*)()>(LeanAlgorithms)},
      {OSSL_FUNC_PROVIDER_GET_CAPABILITIES, reinterpret_cast<void (*)()>(LeanCapabilities)},
      {},
  }};
  *functions = kFunctions.data();
  *context = OSSL_PROVIDER_get0_provider_ctx(default_provider);
  return 1;
}

int NoteIfDefault(OSSL_PROVIDER* provider, void* /*data*/) {
  default_provider = provider;
  return std::string_view(OSSL_PROVIDER_get0_name(provider)) == "default" ? 1 : 0;
}

// Null if it would not help, or would go against the system's settings.
OSSL_LIB_CTX* MakeLeanContext() {
  if (OpenSSL_version_num() >= kFirstVersionToCacheDecoders ||
      OSSL_PROVIDER_do_all(nullptr, NoteIfDefault, nullptr) != 1 || default_provider == nullptr ||
      EVP_default_properties_is_fips_enabled(nullptr) != 0) {
    return nullptr;
  }
  lean_decoders = SelectAlgorithms(OSSL_OP_DECODER, DecodesCertificateKeys);
  lean_ciphers = SelectAlgorithms(OSSL_OP_CIPHER, MayServeTls);
  if (lean_decoders->size() != kCertificateKeyTypes.size() + 1) return nullptr;
  OSSL_LIB_CTX* context = OSSL_LIB_CTX_new();
  if (context != nullptr && OSSL_PROVIDER_add_builtin(context, "lean", StartLeanProvider) == 1 &&
      OSSL_PROVIDER_load(context, "lean") != nullptr) {
    return context;
  }
  OSSL_LIB_CTX_free(context);
  return nullptr;
}

}  // namespace

void UseLeanOpenSslOnThisThread() {
  static OSSL_LIB_CTX* const kContext = MakeLeanContext();
  if (kContext != nullptr) OSSL_LIB_CTX_set0_default(kContext);
}

}  // namespace sloprobe::prober
