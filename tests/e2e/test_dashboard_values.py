"""The text and colour of values that are hard to bring about, from recorded series.

Each case has a job of its own. test_dashboard_queries.py shows that sloprobe gives such series.
"""

import pytest

from rig.dashboards import DASHBOARDS, Viewer, slo_as_seen
from rig.recorded import SCRAPES, Recording

SLOS = "SLOs, worst budget first"
COMPOSED = "Composites and their members"
DAY = 86400

# Achieved and objective, then how they and the result read.
ACHIEVED = {
    "exactly met": (0.999, 0.999, "99.9%", "99.9%", "Met"),
    "perfect": (1, 0.999, "100%", "99.9%", "Met"),
    "one millisecond in a year": (1 - 1e-3 / (365 * DAY), 0.999, "99.999%", "99.9%", "Met"),
    "barely missed": (0.9989999, 0.999, "99.899%", "99.9%", "Missed"),
    "a double just below": (0.57, 0.58, "57%", "58%", "Missed"),
    "nothing": (0, 0.99, "0%", "99%", "Missed"),
    "six nines met": (0.99999951, 0.999999, "99.9999%", "99.9999%", "Met"),
    "five decimals met": (0.999999578, 0.9999995, "99.99995%", "99.99995%", "Met"),
    "seven decimals met": (0.999999999, 0.999999999, "99.9999999%", "99.9999999%", "Met"),
    "seven decimals missed": (0.9999999989, 0.999999999, "99.9999998%", "99.9999999%", "Missed")}

# The ratio, its text in a table and in a headline, and its colour.
BUDGETS = [(-12.3456, "-1234.6%", "-1234.6%", "red"), (-0.0731, "-7.4%", "-7.4%", "red"),
           (-1e-9, "-0.1%", "-0.1%", "red"), (0, "0.0%", "0%", "red"),
           (0.12, "12.0%", "12%", "orange"), (0.57, "57.0%", "57%", "text"),
           (0.99999, "99.9%", "99.9%", "text"), (1, "100.0%", "100%", "text")]

# The state, and the counts of successes and of unknown probes, of each replica.
STILL, RISING = [9] * SCRAPES, list(range(SCRAPES))
VERDICTS = {
    "only unknown probes": ([(1, STILL, RISING)], ("Unknown", "gray")),
    "some unknown probes": ([(1, RISING, RISING)], ("Up", "green")),
    "no recent probe": ([(1, STILL, STILL)], ("Up", "green")),
    "one replica sees": ([(1, STILL, RISING), (1, RISING, STILL)], ("Up", "green")),
    "down stays down": ([(0, STILL, RISING)], ("Down", "red"))}

# Each replica's up, blocked and down_by_itself.
CHILDREN = {
    "blocked": ([(0, 1, 0)], ("Blocked", "orange")),
    "unharmed": ([(1, 1, 0)], ("Up", "green")),
    "down before its parent": ([(0, 1, 1)], ("Down", "red")),
    "down after its parent": ([(0, 0, 0)], ("Down", "red")),
    "up on one replica": ([(0, 1, 0), (1, 0, 0)], ("Blocked", "orange")),
    "down by itself on one replica": ([(0, 1, 0), (0, 0, 1)], ("Down", "red"))}

# A composite's interval and its judged time.
COMPOSITES = {"judged": (30, RISING, ("Up", "green")), "stuck": (30, STILL, ("Unknown", "gray")),
              "hourly": (3600, STILL, ("Up", "green"))}

# Days until the expiry, and until a short-lived certificate should have been replaced.
CERTIFICATES = [(-0.1, None, ("Expired", "red")), (0.9, -0.2, ("Under a day", "red")),
                (1.9, None, ("1 day", "red")), (13.9, None, ("13 days", "orange")),
                (14.1, None, ("14 days", "green")), (3, 2, ("Renews itself", "green"))]

COUNTED = {"once": ([7] * 30 + [8] * 11, "1"), "often": ([7] * 30 + [1506] * 11, "1,499"),
           "long ago": ([7] * 5 + [8] * 36, "0"), "restarted": ([7] * 30 + [0] * 5 + [1] * 6, "1")}


def add_target(recording, job, target, *, up=1, achieved=1, objective=0.999, budget=1, coverage=1,
               window="30d", alert=None, cause=None, url="http://shop.test", source="config",
               **labels):
    """A figure of None is absent."""
    labels = {"job": job, "instance": "a", "target": target, **labels}

    def add(name, value, **own):
        if value is not None:
            recording.add(f"sloprobe_{name}", value, **labels, **own)

    add("target_info", 1, url=url, module="http_2xx", source=source)
    add("target_up", up)
    add("target_excluded", 0)
    add("target_cause_info", cause and 1, reason=cause)
    add("slo_window_info", window and 1, slo="availability", window=window)
    for name, value in {"availability": achieved, "objective": objective, "coverage": coverage,
                        "error_budget_remaining": budget}.items():
        add(f"slo_{name}_ratio", value, slo="availability")
    for severity in ("page", "ticket"):
        add("slo_alert", int(alert == severity), slo="availability", severity=severity)
    return add


def record_figures(recording):
    for name, (achieved, objective, *_) in ACHIEVED.items():
        add_target(recording, "achieved", name, achieved=achieved, objective=objective)
    for budget, *_ in BUDGETS:
        add_target(recording, "budgets", f"left {budget}", budget=budget)
    add_target(recording, "budgets", "new", up=None, achieved=None, coverage=0)
    for coverage in (0.4999, 0.5, 0.9499, 0.95):
        add_target(recording, "coverage", f"known {coverage}", coverage=coverage,
                   window="month (Europe/Berlin)")
    add_target(recording, "older", "older", window=None, budget=0.5)


def record_states(recording):
    add = add_target(recording, "alerts", "slow", alert="page", cause="slow", budget=-1)
    add("slo_burn_rate", 20, slo="availability", window="1h")
    add_target(recording, "alerts", "worn", alert="ticket", cause="dns")
    add_target(recording, "blind", "blind", up=None, achieved=None, coverage=0)
    for name, (replicas, _) in VERDICTS.items():
        for index, (up, successes, unknowns) in enumerate(replicas):
            add = add_target(recording, "verdicts", name, up=up, instance=str(index))
            add("probes_total", successes, result="success")
            add("probes_total", unknowns, result="unknown")
    for days, due, _ in CERTIFICATES:
        add = add_target(recording, "tls", f"days {days}", url="https://shop.test")
        add("tls_cert_expiry_timestamp_seconds", recording.end + days * DAY)
        add("tls_cert_renewal_due_timestamp_seconds", due and recording.end + due * DAY)
    add_target(recording, "tls", "never reached", up=0, url="https://shop.test")


def record_relations(recording):
    for name, (replicas, _) in CHILDREN.items():
        for index, (up, blocked, by_itself) in enumerate(replicas):
            add = add_target(recording, "children", name, up=up, instance=str(index))
            add("target_blocked", blocked)
            add("target_down_by_itself", by_itself)
    for name, (interval, judged, _) in COMPOSITES.items():
        add = add_target(recording, "composites", name, source="composite")
        add("composite_interval_seconds", interval)
        add("slo_time_seconds_total", judged, slo="availability", verdict="good")
        add("slo_time_seconds_total", STILL, slo="availability", verdict="bad")
    for zone, size in {"a": 100, "b": 2}.items():
        for instance in ("first", "second"):
            add = add_target(recording, "members", "edge", source="composite", zone=zone,
                             instance=instance)
            for index in range(size):
                fails = (index, instance) == (77, "second")
                add("member_up", [1, 1, int(not fails)], member=f"edge-{index}")


def record_counts(recording):
    for size in (1499, 1500):
        for index in range(size):
            labels = {"job": f"{size} targets", "instance": "a", "target": str(index)}
            recording.add("sloprobe_target_info", 1, **labels)
            recording.add("sloprobe_target_up", 0, **labels)
    for job, (counts, _) in COUNTED.items():
        labels = {"job": job, "instance": "a"}
        recording.add("sloprobe_probes_total", counts, target="t", result="unknown", **labels)
        recording.add("sloprobe_probe_failures_total", counts, target="t", reason="dns", **labels)
        recording.add("sloprobe_verdicts_lost_total", counts, resource="cpu", **labels)
        recording.add("sloprobe_store_errors_total", counts, **labels)
        recording.add("sloprobe_on_demand_requests_total", counts, outcome="denied", **labels)


def record_processes(recording):
    """Two zones with one name for their instance, and a third that has no such label."""
    for hash_, (zone, well) in enumerate([({"zone": "a"}, 1), ({"zone": "b"}, 0), ({}, 1)]):
        labels = {"job": "zones", "instance": "sloprobe:9115", **zone}
        recording.add("sloprobe_build_info", 1, version="1.0", **labels)
        for name, value in {"config_hash": hash_, "config_last_reload_successful": 1,
                            "target_files_invalid": 1 - well, "store_healthy": well,
                            "targets_skipped": 2 - 2 * well}.items():
            recording.add(f"sloprobe_{name}", value, **labels)
        add_target(recording, target="api", achieved=None if zone else 0.5, **labels)


def record_peers(recording):
    """Two instances that take over from a third, which cannot reach a whole shard."""
    for instance, missing, complete, taken in [("a", 0, 1, [7] * 30 + [9] * 11),
                                               ("b", 1, 1, [1500] * 3), ("c", 2, 0, [0] * SCRAPES)]:
        labels = {"job": "peers", "instance": instance}
        recording.add("sloprobe_peers", missing, state="missing", **labels)
        recording.add("sloprobe_peers", 3 - missing, state="answering", **labels)
        recording.add("sloprobe_fleet_complete", complete, **labels)
        recording.add("sloprobe_handover_histories_total", taken, **labels)
    recording.add("sloprobe_shard_removable", 0, job="peers", instance="c")


@pytest.fixture(scope="module")
def recording():
    recorded = Recording()
    for record in (record_figures, record_states, record_relations, record_counts,
                   record_processes, record_peers):
        record(recorded)
    return recorded


@pytest.fixture(scope="module")
def prometheus(module_rig, recording):
    return recording.serve(module_rig)


@pytest.fixture
def view(prometheus, recording):
    return lambda name, job, **chosen: Viewer(
        prometheus, f"sloprobe-{name}", at=recording.end, job=job, **chosen)


@pytest.mark.parametrize("uid", ["sloprobe-fleet", "sloprobe-target"])
@pytest.mark.parametrize("name", ACHIEVED)
def test_achieved_is_rounded_down_and_never_across_its_objective(prometheus, recording, uid, name):
    seen = slo_as_seen(prometheus, uid, name, at=recording.end)
    assert (seen["achieved"], seen["objective"], seen["result"]) == ACHIEVED[name][2:]
    assert seen["window"] == "30d"


def test_budgets_are_rounded_down_and_the_worst_is_first(view):
    assert view("fleet", "budgets").rows(SLOS, "Budget left") == [
        *(((text, colour),) for _, text, _, colour in BUDGETS), (("No data", "text"),)]
    assert view("fleet", "budgets").value("Budgets exhausted") == ("4", "red")
    for budget, _, text, colour in BUDGETS:
        assert view("target", "budgets", target=f"left {budget}").values("Budget left") == {
            "availability, 30d": (text, colour)}


def test_a_met_slo_is_green_only_once_half_of_its_window_is_known(view):
    wanted = {0.4999: [("Met, but little is known", "gray"), ("49.9%", "orange")],
              0.5: [("Met", "green"), ("50%", "orange")],
              0.9499: [("Met", "green"), ("94.9%", "orange")],
              0.95: [("Met", "green"), ("95%", "text")]}
    for coverage, (result, known) in wanted.items():
        target = view("target", "coverage", target=f"known {coverage}")
        assert target.values("Result") == {"availability, month (Europe/Berlin)": result}
        assert target.value("Coverage") == known
    fleet = view("fleet", "coverage", search="0.4999")
    assert fleet.values("Lowest coverage") == {"month (Europe/Berlin)": ("49.9%", "orange")}
    [row] = fleet.see(SLOS)
    assert (row["Window"].text, row["Coverage"]) == ("month (Europe/Berlin)", ("49.9%", "orange"))
    assert "green" not in {cell.colour for cell in row.values()}


def test_a_target_with_no_verdict_has_no_figures_and_nothing_green(view):
    target, fleet = view("target", "blind", target="blind"), view("fleet", "blind")
    assert target.value("State") == target.value("Up and down") == ("Unknown", "gray")
    assert target.value("Alert") == ("None", "gray")
    for title in ("Result", "Achieved", "Budget left"):
        assert target.values(title) == {"availability, 30d": ("No data", "text")}
        assert fleet.rows(SLOS, title) == [(("No data", "text"),)]
    assert target.see("Budget burn-down") == "No data"
    assert fleet.value("Unknown") == ("1", "orange")
    for title in ("Down", "Pages", "Tickets", "Budgets exhausted"):
        assert fleet.value(title) == ("No data", "text")


def test_figures_from_before_windows_were_named_are_still_shown(view):
    assert view("target", "older", target="older").value("Budget burn-down").text == "50.0%"
    assert view("fleet", "older").rows(SLOS, "Objective") == [(("99.9%", "text"),)]


def test_a_target_that_pages_does_not_look_fine(view):
    slow, fleet = view("target", "alerts", target="slow"), view("fleet", "alerts")
    assert slow.values("State") == {"slow": ("Paging", "red")}
    assert slow.values("Alert") == slow.values("Alerts") == {"availability": ("Page", "red")}
    assert [fleet.value(title) for title in ("Down", "Pages", "Tickets")] == [
        ("0", "green"), ("1", "red"), ("1", "orange")]
    assert fleet.rows("Down or paging now", "Target", "State", "Cause") == [
        (("slow", "text"), ("Paging", "red"), ("slow", "text"))]
    assert fleet.rows(SLOS, "Alert", "Burn rate, 1h") == [
        (("Page", "red"), ("20.0 ×", "dark-red")), (("Ticket", "orange"), ("No data", "text"))]


@pytest.mark.parametrize("name", VERDICTS)
def test_a_target_is_not_shown_as_up_without_a_verdict(view, name):
    target = view("target", "verdicts", target=name)
    assert target.value("State") == target.value("Up and down") == VERDICTS[name][1]


@pytest.mark.parametrize("name", CHILDREN)
def test_a_target_is_blocked_only_if_no_replica_has_it_down_by_itself(view, name):
    target = view("target", "children", target=name)
    assert target.value("State") == target.value("Up and down") == CHILDREN[name][1]


def test_blocked_targets_count_as_down_and_are_listed_last(view):
    fleet = view("fleet", "children")
    assert [fleet.value(title).text for title in ("Targets", "Down", "Blocked")] == ["6", "5", "2"]
    assert [state.text for state, in fleet.rows("Down or paging now", "State")] == [
        "Down", "Down", "Down", "Blocked", "Blocked"]


def test_a_composite_is_not_shown_as_up_without_a_verdict(view):
    for name, (*_, seen) in COMPOSITES.items():
        assert view("target", "composites", target=name).value("State") == seen
    fleet = view("fleet", "composites")
    assert [fleet.value(title).text for title in (
        "Targets", "Unknown", "Composites", "Composites unknown")] == ["0", "0", "3", "1"]
    assert {target.text: state.text for target, state in fleet.rows(COMPOSED, "Target", "State")
            } == {name: seen[0] for name, (*_, seen) in COMPOSITES.items()}


def test_members_count_once_in_each_zone_and_the_failing_one_of_many_is_shown(view):
    assert sorted(tuple(cell.text for cell in row) for row in view("fleet", "members").rows(
        COMPOSED, "zone", "Members up", "Members down")) == [("a", "99", "1"), ("b", "2", "0")]
    shown = view("target", "members", target="edge", place="zone").values("Members")
    assert len(shown) == 20 and shown["edge-77 a"] == ("Down", "red")


def test_certificates(view):
    for days, _, seen in CERTIFICATES:
        assert view("target", "tls", target=f"days {days}").value("Certificate") == seen
    assert view("target", "tls", target="never reached").value("Certificate") == ("No data", "text")
    assert view("fleet", "tls").rows("Certificates, soonest first", "Expires in") == [
        (seen,) for _, _, seen in CERTIFICATES]


def test_an_empty_cell_does_not_hold_the_text_for_an_empty_table(view):
    assert view("fleet", "verdicts").rows("Down or paging now", "Last up") == [
        (("Not in this time range", "text"),)]
    assert {row[0].text for row in view("fleet", "alerts|tls").rows(
        "Down or paging now", "Cause")} == {"slow", "–"}


@pytest.mark.parametrize("size, text", [(1499, "1,499"), (1500, "1,500")])
def test_targets_are_counted_exactly(view, size, text):
    fleet = view("fleet", f"{size} targets")
    assert (fleet.value("Targets"), fleet.value("Down")) == ((text, "text"), (text, "red"))


@pytest.mark.parametrize("job", COUNTED)
def test_rare_events_are_counted_exactly(view, job):
    itself = view("self", job, instance="a", __rate_interval="5m")
    target = view("target", job, target="t", __rate_interval="5m")
    assert {itself.value("Unknown probes").text, itself.value("Verdicts lost to a shortage").text,
            itself.value("Store and discovery errors").text,
            target.value("Failed probes by reason").text} == {COUNTED[job][1]}


def test_a_low_rate_does_not_read_as_none(view):
    itself = view("self", "once", instance="a", __rate_interval="5m")
    assert itself.value("Requests to /probe").text.startswith("0.003")


def test_no_row_borrows_the_figure_of_another_zone(view):
    assert sorted((zone.text, achieved.text) for zone, achieved in view("fleet", "zones").rows(
        SLOS, "zone", "Achieved")) == [("a", "No data"), ("b", "No data"), ("–", "50%")]


def test_processes_of_one_name_in_two_zones_stay_apart(view):
    itself = view("self", "zones", place="zone")
    assert itself.values("Reloads") == {
        "sloprobe:9115": ("OK", "green"), "sloprobe:9115 a": ("OK", "green"),
        "sloprobe:9115 b": ("Failing", "red")}
    assert itself.value("Configurations in use") == ("1", "green")
    assert itself.value("Last reload") == itself.value("Store") == ("Failing", "red")
    assert itself.value("Skipped targets") == ("2", "orange")
    assert itself.value("Discovery") == ("Off", "text")
    assert view("self", "zones", labels={"zone": "a"}).value("Store") == ("OK", "green")


def test_peers_and_a_hand_over(view):
    itself = view("self", "peers", instance="a|b|c", __rate_interval="5m")
    assert itself.values("Peers") == {
        "a": ("All answer", "green"), "b": ("Peer missing", "orange"),
        "c": ("Shard missing", "red")}
    assert itself.values("Retiring instances") == {"c": ("Handing over", "orange")}
    assert {name: seen.text for name, seen in itself.values("Histories taken over").items()} == {
        "a": "2", "b": "1,500", "c": "0"}


@pytest.mark.parametrize("uid", DASHBOARDS)
def test_with_nothing_scraped_no_panel_gives_a_verdict_or_an_error(view, uid):
    viewer = view(uid.removeprefix("sloprobe-"), "nobody", target="nobody")
    for title, panel in viewer.panels.items():
        seen = viewer.see(title)
        if panel["type"] == "stat":
            assert seen == [("", ("No data", "text"))], title
        elif panel["type"] == "state-timeline":
            [(_, (text, colour))] = seen
            assert colour == "gray" and (text == "No data" or "recorded" in text), title
        else:
            assert seen == "No data" or any(
                word in seen for word in ("known", "recorded", "been seen")), title
