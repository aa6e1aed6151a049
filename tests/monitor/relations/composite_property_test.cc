#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "tests/monitor/relations/simulated_relations.h"

namespace sloprobe::monitor {
namespace {

// Composites are held to a count that goes second by second, and shares no code with them.

constexpr int64_t kCounted = 1200;
// All probes pass after the counted time, until no verdict waits for another.
constexpr int64_t kSimulated = kCounted + 120;

enum class Plain { kUnknown, kGood, kBad, kOut };

struct Subject {
  bool InMaintenance(int64_t second) const {
    return maintenance.first <= second && second < maintenance.second;
  }

  std::string name;
  int64_t interval = 0;
  int64_t slowest = 0;  // Of its own interval and those of all under it.
  int64_t offset = 0;
  std::pair<int64_t, int64_t> maintenance;
  std::optional<size_t> excused_by;  // The parent. Places are those in the list of all subjects.
  std::vector<size_t> members;
  size_t at_least = 0;  // Zero for all of them.

  // By second.
  std::vector<Probed> probes;
  std::vector<Plain> seen = std::vector<Plain>(kSimulated + 60);   // What a composite over it sees.
  std::vector<bool> failing = std::vector<bool>(kSimulated + 60);  // Excused or not.

  slo::Tally tally;
  std::map<std::string, double> spent;
};

std::vector<Probed> RandomScript(slo::Dice& dice) {
  std::vector<Probed> script(20, Probed::kGood);
  while (std::ssize(script) < kCounted) {
    using enum Probed;
    script.insert(script.end(), 1 + dice.Below(dice.OneOf<int64_t>({5, 40, 150})),
                  dice.OneOf({kGood, kGood, kGood, kGood, kBad, kBad, kMissed, kIdle}));
  }
  script.resize(kCounted);
  script.resize(kSimulated + 1, Probed::kGood);
  return script;
}

std::vector<Subject> RandomSubjects(slo::Dice& dice) {
  const auto targets = static_cast<size_t>(2 + dice.Below(4));
  std::vector<Subject> all(targets + 3);
  for (size_t place = 0; place < all.size(); ++place) {
    Subject& subject = all[place];
    subject.name = fmt::format("s{}", place);
    if (const int64_t from = 30 + dice.Below(kCounted); dice.Percent(40))
      subject.maintenance = {from, from + 1 + dice.Below(200)};
    if (place > 0 && dice.Percent(25)) subject.excused_by = dice.Below(static_cast<int64_t>(place));
    if (place < targets) {
      subject.interval = dice.OneOf<int64_t>({1, 2, 3, 5, 10, 15});
      subject.offset = dice.Below(subject.interval);
      subject.probes = RandomScript(dice);
      continue;
    }
    for (size_t other = 0; other < place; ++other) {
      if (dice.Percent(50) || (other + 1 == place && subject.members.empty()))
        subject.members.push_back(other);
    }
    subject.at_least = dice.Below(std::ssize(subject.members) + 1);
    subject.interval = dice.OneOf<int64_t>({0, 0, 1, 4, 12});
  }
  return all;
}

std::string YamlOf(const std::vector<Subject>& all) {
  std::string targets = "targets:\n";
  std::string composites = "composites:\n";
  std::string maintenance = "maintenance:\n";
  for (const Subject& subject : all) {
    std::string keys = "name: " + subject.name;
    if (subject.interval > 0) keys += fmt::format(", interval: {}s", subject.interval);
    if (subject.excused_by)
      keys += fmt::format(", depends_on: {{targets: [s{}], excuse: true}}", *subject.excused_by);
    const std::string members = fmt::format("[s{}]", fmt::join(subject.members, ", s"));
    if (subject.members.empty()) {
      targets += fmt::format("- {{{}, url: a.test}}\n", keys);
    } else if (subject.at_least < 2) {
      composites += fmt::format("- {{{}, {}: {}}}\n", keys,
                                subject.at_least == 0 ? "all_of" : "any_of", members);
    } else {
      composites +=
          fmt::format("- {{{}, at_least: {}, of: {}}}\n", keys, subject.at_least, members);
    }
    if (const auto [from, to] = subject.maintenance; from < to) {
      maintenance += fmt::format("- {{targets: [{}], from: {}, to: {}}}\n", subject.name,
                                 FormatTime(SimulatedRelations::Second(from)),
                                 FormatTime(SimulatedRelations::Second(to)));
    }
  }
  return targets + composites + maintenance;
}

Plain VoteAt(int64_t second, const Subject& composite, const std::vector<Subject>& all) {
  std::map<Plain, size_t> votes;
  for (const size_t member : composite.members) ++votes[all[member].seen[second]];
  const size_t left = composite.members.size() - votes[Plain::kOut];
  if (left == 0) return Plain::kOut;
  const size_t needed = composite.at_least == 0 ? left : std::min(composite.at_least, left);
  if (votes[Plain::kGood] >= needed) return Plain::kGood;
  return votes[Plain::kGood] + votes[Plain::kUnknown] >= needed ? Plain::kUnknown : Plain::kBad;
}

bool IsBlockedAt(int64_t second, const Subject& child, const Subject& parent) {
  const int64_t back = parent.slowest + child.slowest - child.interval;
  for (int64_t near = std::max<int64_t>(second - back, 0); near <= second + parent.slowest;
       ++near) {
    if (parent.failing[near]) return true;
  }
  return false;
}

void Charge(Plain verdict, int64_t stamp, Subject& subject, const std::vector<Subject>& all) {
  const std::chrono::seconds weight(subject.interval);
  if (verdict == Plain::kGood) subject.tally.good = subject.tally.good + weight;
  if (verdict == Plain::kOut) subject.tally.excluded += weight;
  if (verdict != Plain::kBad) return;
  subject.tally.bad = subject.tally.bad + weight;
  std::vector<size_t> failed = subject.members;
  std::erase_if(failed, [&](size_t member) { return all[member].seen[stamp] != Plain::kBad; });
  for (const size_t member : failed)
    subject.spent[all[member].name] +=
        static_cast<double>(subject.interval) / static_cast<double>(failed.size());
}

void CountPlainly(Subject& subject, const std::vector<Subject>& all) {
  if (subject.interval == 0) {
    subject.interval = kCounted;
    for (const size_t member : subject.members)
      subject.interval = std::min(subject.interval, all[member].interval);
  }
  subject.slowest = subject.interval;
  for (const size_t member : subject.members)
    subject.slowest = std::max(subject.slowest, all[member].slowest);
  for (int64_t second = 0; second < std::ssize(subject.seen); ++second) {
    if (subject.InMaintenance(second)) subject.seen[second] = Plain::kOut;
  }
  constexpr std::array kByProbe = {Plain::kGood, Plain::kBad, Plain::kUnknown, Plain::kOut};
  for (int64_t stamp = subject.offset; stamp < kSimulated; stamp += subject.interval) {
    Plain verdict = subject.members.empty()
                        ? kByProbe.at(static_cast<size_t>(subject.probes[stamp]))
                        : VoteAt(stamp, subject, all);
    if (verdict == Plain::kUnknown) continue;
    if (subject.InMaintenance(stamp)) verdict = Plain::kOut;
    std::fill_n(subject.failing.begin() + stamp, subject.interval, verdict == Plain::kBad);
    if (verdict == Plain::kBad && subject.excused_by &&
        IsBlockedAt(stamp, subject, all[*subject.excused_by]))
      verdict = Plain::kOut;
    std::fill_n(subject.seen.begin() + stamp, subject.interval, verdict);
    if (stamp < kCounted) Charge(verdict, stamp, subject, all);
  }
}

void ExpectSameTime(const slo::Tally& found, const slo::Tally& counted) {
  EXPECT_EQ(found.good.count(), counted.good.count());
  EXPECT_EQ(found.bad.count(), counted.bad.count());
  EXPECT_EQ(found.excluded.count(), counted.excluded.count());
}

void ExpectSameShares(const std::vector<slo::MemberCost>& found,
                      std::map<std::string, double> counted) {
  for (const slo::MemberCost& member : found)
    EXPECT_NEAR(member.spent_seconds, counted[member.name], 0.001) << member.name;
  EXPECT_EQ(found.size(), counted.size());
}

class CompositePropertyTest : public testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(Seeds, CompositePropertyTest, testing::Range(0, 40));

TEST_P(CompositePropertyTest, LiveFiguresAndReportsAreThoseOfAPlainCount) {
  slo::Dice dice(GetParam());
  std::vector<Subject> all = RandomSubjects(dice);
  const std::string yaml = YamlOf(all);
  SCOPED_TRACE(yaml);
  SimulatedRelations world(yaml);
  for (const Subject& subject : all) world.offsets[subject.name] = subject.offset;
  world.script = [&](const std::string& name, int64_t second) {
    return all[std::stoul(name.substr(1))].probes[second];
  };
  // Half of the seeds have the past derived anew on the way.
  world.RunUntil(dice.Below(kCounted));
  world.handovers += GetParam() % 2;
  world.RunUntil(kSimulated);

  const slo::TimeRange counted = {SimulatedRelations::Second(0),
                                  SimulatedRelations::Second(kCounted)};
  for (Subject& subject : all) {
    SCOPED_TRACE(subject.name);
    CountPlainly(subject, all);
    const slo::History live = world.Live(subject.name);
    const slo::SloReport report = world.Report(subject.name, 0, kCounted);
    ExpectSameTime(live.Count(slo::Indicator::kAvailability, counted), subject.tally);
    ExpectSameTime(report.tally, subject.tally);
    ExpectSameShares(live.MemberCosts(counted), subject.spent);
    ExpectSameShares(report.members, subject.spent);
    EXPECT_EQ(live.Outages(counted, world.clock.Now()).size(), report.outages.size());
    const auto alerts = live.Alerts(slo::Indicator::kAvailability, counted, world.clock.Now());
    EXPECT_EQ(alerts, report.alerts);
  }
}

}  // namespace

}  // namespace sloprobe::monitor
