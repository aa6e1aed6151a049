#include "slo/store/declaration_codec.h"

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "slo/store/rules_codec.h"

namespace sloprobe::slo {
namespace {

// The tags are stored: never change or reuse one.
struct SignatureTag {
  enum : uint32_t { kTime = 1, kBy };
};
struct DeclaredTag {
  enum : uint32_t { kId = 1, kTerms, kCreated, kEnded, kCancelled };
};
constexpr uint32_t kDeclaredInList = 1;

std::string EncodeSignature(const Signature& signature) {
  FieldWriter out;
  out.Time(SignatureTag::kTime, signature.time);
  out.Bytes(SignatureTag::kBy, signature.by);
  return std::move(out).bytes();
}

Signature ReadSignature(FieldReader in) {
  Signature signature;
  while (in.Next()) {
    if (in.tag() == SignatureTag::kTime) signature.time = in.Time();
    if (in.tag() == SignatureTag::kBy) signature.by = in.Bytes();
  }
  return signature;
}

std::string EncodeDeclared(const DeclaredWindow& window) {
  FieldWriter out;
  out.Bytes(DeclaredTag::kId, window.id);
  out.Bytes(DeclaredTag::kTerms,
            EncodeWindow({window.reason, window.targets, window.labels, window.planned}));
  out.Bytes(DeclaredTag::kCreated, EncodeSignature(window.created));
  if (window.ended) out.Bytes(DeclaredTag::kEnded, EncodeSignature(*window.ended));
  out.Flag(DeclaredTag::kCancelled, window.cancelled);
  return std::move(out).bytes();
}

DeclaredWindow ReadDeclared(FieldReader in) {
  DeclaredWindow window;
  MaintenanceWindow terms;
  while (in.Next()) {
    if (in.tag() == DeclaredTag::kId) window.id = in.Bytes();
    if (in.tag() == DeclaredTag::kTerms) terms = ReadWindow(in.Message());
    if (in.tag() == DeclaredTag::kCreated) window.created = ReadSignature(in.Message());
    if (in.tag() == DeclaredTag::kEnded) window.ended = ReadSignature(in.Message());
    if (in.tag() == DeclaredTag::kCancelled) window.cancelled = in.Flag();
  }
  window.reason = std::move(terms.reason);
  window.targets = std::move(terms.targets);
  window.labels = std::move(terms.labels);
  if (const auto* once = std::get_if<TimeRange>(&terms.when)) window.planned = *once;
  in.Require(!window.id.empty() && !window.planned.empty());
  return window;
}

}  // namespace

std::string EncodeDeclarations(std::span<const SharedWindow> windows) {
  FieldWriter out;
  for (const SharedWindow& window : windows) out.Bytes(kDeclaredInList, EncodeDeclared(*window));
  return std::move(out).bytes();
}

std::vector<SharedWindow> ReadDeclarations(FieldReader in) {
  std::vector<SharedWindow> windows;
  while (in.Next()) {
    if (in.tag() != kDeclaredInList) continue;
    windows.push_back(std::make_shared<const DeclaredWindow>(ReadDeclared(in.Message())));
  }
  return windows;
}

}  // namespace sloprobe::slo
