#include "exporter/server/password_checker.h"

#include <crypt.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <optional>
#include <utility>

#include "absl/strings/escaping.h"
#include "base/clock.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

constexpr size_t kMaxQueuedAttempts = 64;
constexpr int kMaxQueuedAttemptsOfPeer = 4;
constexpr size_t kMaxWaitingOnAttempt = 16384;
constexpr size_t kMaxRemembered = 1024;
constexpr int kRestPerWrongGuess = 9;  // Times the CPU that it took.

// "user:password".
std::optional<std::string> BasicCredentials(std::string_view authorization) {
  constexpr std::string_view kScheme = "Basic ";
  if (!EqualsIgnoreCase(authorization.substr(0, kScheme.size()), kScheme)) return std::nullopt;
  const std::string_view encoded = authorization.substr(kScheme.size());
  std::string decoded;
  if (!absl::Base64Unescape({encoded.data(), encoded.size()}, &decoded)) return std::nullopt;
  // crypt() would end the password at a NUL.
  const bool usable =
      decoded.find(':') != std::string::npos && decoded.find('\0') == std::string::npos;
  return usable ? std::optional(std::move(decoded)) : std::nullopt;
}

std::string Sha256Of(const std::string& text) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const uint8_t*>(text.data()), text.size(),
         reinterpret_cast<uint8_t*>(digest.data()));
  return digest;
}

bool MatchesBcrypt(const std::string& password, const std::string& hash) {
  const auto scratch = std::make_unique<crypt_data>();
  const char* made = crypt_rn(password.c_str(), hash.c_str(), scratch.get(), sizeof *scratch);
  return made != nullptr && std::string_view(made).size() == hash.size() &&
         CRYPTO_memcmp(made, hash.data(), hash.size()) == 0;
}

}  // namespace

std::string UserNamedIn(std::string_view authorization) {
  const std::string credentials = BasicCredentials(authorization).value_or("");
  return credentials.substr(0, credentials.find(':'));
}

PasswordStatus PasswordChecker::Check(const config::WebConfig& config,
                                      std::string_view authorization, const IpAddress& peer,
                                      std::function<void(PasswordStatus)> later) {
  const std::optional<std::string> credentials = BasicCredentials(authorization);
  if (!credentials) return PasswordStatus::kWrong;
  const size_t colon = credentials->find(':');
  const auto user = config.users.find(std::string_view(*credentials).substr(0, colon));
  const bool user_exists = user != config.users.end();
  // An unknown user costs the same time as a known one, so that timing reveals no names.
  const Secret& hash = (user_exists ? user : config.users.begin())->second;
  const std::string key = Sha256Of(hash.Reveal() + (user_exists ? '+' : '-') + *credentials);

  const auto state = state_.Lock();
  if (const auto known = state->remembered.find(key); known != state->remembered.end()) {
    return known->second;
  }
  if (!state->queued.contains(key)) {
    const auto of_peer = std::ranges::count_if(
        state->queued, [&](const auto& entry) { return entry.second.peer == peer; });
    if (state->queued.size() >= kMaxQueuedAttempts || of_peer >= kMaxQueuedAttemptsOfPeer) {
      return PasswordStatus::kBusy;
    }
    state->queued[key].peer = peer;
    const Attempt attempt = {key, hash, Secret(credentials->substr(colon + 1)), user_exists};
    worker_.Post([this, attempt] { Judge(attempt); });
  }
  auto& waiting = state->queued[key].waiting;
  if (waiting.size() >= kMaxWaitingOnAttempt) return PasswordStatus::kBusy;
  waiting.push_back(std::move(later));
  return PasswordStatus::kPending;
}

void PasswordChecker::Judge(const Attempt& attempt) {
  const Duration before = SystemClock().ThreadCpu();
  const bool matches = MatchesBcrypt(attempt.password.Reveal(), attempt.hash.Reveal());
  const Duration cost = SystemClock().ThreadCpu() - before;
  const PasswordStatus status =
      matches && attempt.user_exists ? PasswordStatus::kRight : PasswordStatus::kWrong;

  Queued queued;
  {
    const auto state = state_.Lock();
    // Guesses must not push out the right passwords.
    if (state->remembered.size() >= kMaxRemembered) {
      std::erase_if(state->remembered,
                    [](const auto& old) { return old.second != PasswordStatus::kRight; });
    }
    if (state->remembered.size() >= kMaxRemembered) state->remembered.clear();
    state->remembered[attempt.key] = status;
    queued = std::move(state->queued.extract(attempt.key).mapped());
  }
  for (const auto& later : queued.waiting) later(status);
  if (status == PasswordStatus::kWrong) worker_.Rest(cost * kRestPerWrongGuess);
}

}  // namespace sloprobe::exporter
