#ifndef SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_
#define SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_

#include <openssl/x509.h>

#include "base/time.h"
#include "prober/result.h"

namespace sloprobe::prober {

// The soonest end of validity in a chain that is not empty.
WallTime EarliestExpiry(const STACK_OF(X509) * chain);

// Fills in the fields of `info` that name a certificate, spelled as blackbox_exporter spells them.
void DescribeCertificate(const X509* certificate, TlsInfo& info);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_NET_CERTIFICATE_FACTS_H_
