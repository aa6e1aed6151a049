#include "slo/report/html/relation_tables.h"

#include "slo/figure_text.h"
#include "slo/report/html/phrases.h"
#include "slo/report/wording.h"

namespace sloprobe::slo {

Html MembersSection(const Report& report) {
  Html rows;
  for (const SloReport& slo : report.slos) {
    for (const MemberCost& member : ListedMembers(slo)) {
      rows += Html::Of(
          "<tr><td class=name><bdi>{}</bdi><td class=name><bdi>{}</bdi><td class=n>{}<td "
          "class=n>{}<small>{} of budget</small>\n",
          slo.target, member.name, LengthText(member.bad),
          member.spent_seconds > 0 ? LengthText(member.spent()) : "None",
          FormatBudgetSpent(ShareOfBudget(member.spent_seconds, slo)));
    }
  }
  if (rows.str().empty()) return {};
  return Html::Of(
      "<section id=members><h2>Members of combined services</h2><p class=lead>A member spends "
      "budget "
      "only while the whole is failing, and members that fail together share that time evenly. At "
      "most {} are listed for each.</p><table><thead><tr><th>Service<th>Member<th "
      "class=n>Failing<th "
      "class=n>Spent<tbody>\n{}</table></section>\n",
      kMostListedForOneSlo, rows);
}

Html DependenciesSection(const Report& report) {
  Html rows;
  for (const SloReport& slo : report.slos) {
    for (const auto& [parent, cost] : slo.parents) {
      if (cost == Millis(0)) continue;
      rows += Html::Of(
          "<tr><td class=name><bdi>{}</bdi><small>{}</small><td class=name><bdi>{}</bdi><td "
          "class=n>{}<small>{}</small>\n",
          slo.target, Name(slo.indicator), parent, LengthText(cost),
          slo.blocked_is_excused
              ? "excused"
              : FormatBudgetSpent(ShareOfBudget(ToSeconds(cost), slo)) + " of budget");
    }
  }
  if (rows.str().empty()) return {};
  return Html::Of(
      "<section id=dependencies><h2>Dependencies</h2><p class=lead>The time that a service failed "
      "while something that it depends on did too. It counts against the service unless it is "
      "excused.</p><table><thead><tr><th>Service<th>Depends on<th "
      "class=n>Cost<tbody>\n{}</table></section>\n",
      rows);
}

}  // namespace sloprobe::slo
