#ifndef SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_
#define SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_

namespace sloprobe::prober {

// Before version 3.2, OpenSSL sifts all its decoders anew for each certificate that a peer sends,
// which is the largest cost of an HTTPS probe. This gives the calling thread a library context that
// has the default provider's own algorithms, but of its decoders only those for certificates' keys.
// To read a private key, name OSSL_LIB_CTX_get0_global_default().
//
// It does nothing on a later OpenSSL, or on one that is set up with FIPS or other providers.
void UseLeanOpenSslOnThisThread();

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_LEAN_OPENSSL_H_
