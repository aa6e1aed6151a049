#include "prober/net/lean_openssl.h"

#include <openssl/core_dispatch.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace sloprobe::prober {
namespace {

constexpr unsigned long kFirstVersionToCacheDecoders = 0x30200000;
constexpr std::array<std::string_view, 5> kCertificateKeyTypes = {"RSA", "RSA-PSS", "EC", "ED25519",
                                                                  "ED448"};

// Both are set once, before the lean provider is loaded. An empty entry ends the list.
OSSL_PROVIDER* default_provider = nullptr;
std::array<OSSL_ALGORITHM, kCertificateKeyTypes.size() + 1> certificate_key_decoders{};

bool FindCertificateKeyDecoders() {
  int no_cache = 0;
  size_t found = 0;
  for (const OSSL_ALGORITHM* decoder =
           OSSL_PROVIDER_query_operation(default_provider, OSSL_OP_DECODER, &no_cache);
       decoder != nullptr && decoder->algorithm_names != nullptr; ++decoder) {
    const std::string_view names = decoder->algorithm_names;
    if (std::string_view(decoder->property_definition).ends_with("=SubjectPublicKeyInfo") &&
        std::ranges::count(kCertificateKeyTypes, names.substr(0, names.find(':'))) > 0) {
      if (found == kCertificateKeyTypes.size()) return false;
      certificate_key_decoders[found++] = *decoder;
    }
  }
  return found == kCertificateKeyTypes.size();
}

const OSSL_ALGORITHM* LeanAlgorithms(void* /*context*/, int operation, int* no_cache) {
  const OSSL_ALGORITHM* all = OSSL_PROVIDER_query_operation(default_provider, operation, no_cache);
  return operation == OSSL_OP_DECODER ? certificate_key_decoders.data() : all;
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
      EVP_default_properties_is_fips_enabled(nullptr) != 0 || !FindCertificateKeyDecoders()) {
    return nullptr;
  }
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
