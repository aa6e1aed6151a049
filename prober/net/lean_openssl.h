#ifndef SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_
#define SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_

namespace sloprobe::prober {

// Before version 3.2, OpenSSL sifts all its algorithms anew for each certificate that a peer sends,
// which is the largest cost of an HTTPS probe. This gives the calling thread a library context with
// the default provider's own algorithms, less the decoders and ciphers that no handshake uses.
// To read a private key, name OSSL_LIB_CTX_get0_global_default().
//
// It does nothing on a later OpenSSL, or on one that is set up with FIPS or other providers.
void UseLeanOpenSslOnThisThread();

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_
