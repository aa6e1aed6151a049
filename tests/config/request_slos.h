#ifndef SLOPROBE_TESTS_CONFIG_REQUEST_SLOS_H_
#define SLOPROBE_TESTS_CONFIG_REQUEST_SLOS_H_

#include <fmt/format.h>

#include <string>
#include <variant>
#include <vector>

#include "config/request_slo.h"

namespace sloprobe::config {

// Such as "+a -b".
inline std::string TermsText(const std::vector<CounterTerm>& terms) {
  std::string text;
  for (const CounterTerm& term : terms) {
    text += fmt::format("{}{}{}", text.empty() ? "" : " ", term.subtracted ? '-' : '+',
                        term.selector.Text());
  }
  return text;
}

// "BAD of TOTAL" if counted; "bad|good PART of TOTAL" or "bad|good share PART" if estimated.
inline std::string EventsText(const std::variant<CountedEvents, EstimatedEvents>& events) {
  if (const auto* counted = std::get_if<CountedEvents>(&events)) {
    return TermsText(counted->bad) + " of " + TermsText(counted->total);
  }
  const auto& [total, part, part_is_good] = std::get<EstimatedEvents>(events);
  return (part_is_good ? "good " : "bad ") +
         (total.empty() ? "share " + part : part + " of " + total);
}

}  // namespace sloprobe::config

#endif  // SLOPROBE_TESTS_CONFIG_REQUEST_SLOS_H_
