#ifndef SLOPROBE_PROBER_PROTOCOLS_H_
#define SLOPROBE_PROBER_PROTOCOLS_H_

#include <memory>

#include "prober/context.h"

namespace sloprobe::prober {

// The probe for the module of the context's request. Null if the module names no prober.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_PROTOCOLS_H_
