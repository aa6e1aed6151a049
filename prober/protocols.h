#ifndef SLOPROBE_PROBER_PROTOCOLS_H_
#define SLOPROBE_PROBER_PROTOCOLS_H_

#include <memory>

#include "config/module.h"
#include "prober/context.h"

namespace sloprobe::prober {

// The probe for the module of the context's request. Null if the module names no prober.
std::unique_ptr<Probe> MakeProbe(ProbeContext& context);

// The address family that `module` asks for.
config::AddressChoice AddressChoiceOf(const config::Module& module);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_PROTOCOLS_H_
