#ifndef SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_
#define SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_

#include <openssl/x509.h>

#include <span>
#include <utility>
#include <vector>

#include "base/time.h"
#include "prober/result.h"

namespace sloprobe::prober {

// When it starts and ends.
std::pair<WallTime, WallTime> ValidityOf(const X509* certificate);

// The soonest end of validity in a chain that is not empty.
WallTime EarliestExpiry(std::span<X509* const> chain);

// Borrows the certificates of `stack`.
std::vector<X509*> ListOf(const STACK_OF(X509) * stack);

// Fills in the fields of `info` that name a certificate, spelled as blackbox_exporter spells them.
void DescribeCertificate(const X509* certificate, TlsInfo& info);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_
