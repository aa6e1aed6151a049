#ifndef SLOPROBE_SLO_STORE_DECLARATION_CODEC_H_
#define SLOPROBE_SLO_STORE_DECLARATION_CODEC_H_

#include <span>
#include <string>
#include <vector>

#include "slo/declarations.h"
#include "slo/store/fields.h"

namespace sloprobe::slo {

// The stored form of declared maintenance, in which it also passes between peers.

std::string EncodeDeclarations(std::span<const SharedWindow> windows);
std::vector<SharedWindow> ReadDeclarations(FieldReader in);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_DECLARATION_CODEC_H_
