"""What the rules of request SLOs give, worked out without sloprobe.

A ledger maps the start of each minute to its (good, bad) events.
"""

import collections
from fractions import Fraction

from rig.request_past import MINUTE

LONGEST_BRIDGE = 5 * MINUTE


def minute_of(stamp):
    """A sample on the minute closes the minute before it."""
    return int(-(-stamp // MINUTE) - 1) * MINUTE


def events_by_minute(all_series):
    """Each first sample is a baseline."""
    events = collections.Counter()
    for _, samples in all_series:
        for (_, before), (stamp, value) in zip(samples, samples[1:]):
            events[minute_of(stamp)] += value if value < before else value - before
    return events


def known_minutes(all_series):
    known = set()
    for _, samples in all_series:
        known.update(minute_of(stamp) for stamp, _ in samples)
        for (before, _), (after, _) in zip(samples, samples[1:]):
            if after - before <= LONGEST_BRIDGE:
                known.update(range(minute_of(before), minute_of(after), MINUTE))
    return known


def ledger_of_series(good, bad):
    goods, bads = events_by_minute(good), events_by_minute(bad)
    return {minute: (goods[minute], bads[minute]) for minute in known_minutes([*good, *bad])}


def ledger_of_log(answered):
    """From InstrumentedServer.answered()."""
    counts = collections.Counter((minute_of(each.time), each.status >= 500) for each in answered)
    return {minute: (counts[minute, False], counts[minute, True]) for minute, _ in counts}


def events_in(ledger, start, end):
    rows = [row for minute, row in ledger.items() if start <= minute < end]
    return sum(good for good, _ in rows), sum(bad for _, bad in rows)


def burn_rate(ledger, end, minutes, objective):
    """`objective` is in percent. Without events there is none."""
    good, bad = events_in(ledger, end - minutes * MINUTE, end)
    return Fraction(bad, good + bad) / (1 - Fraction(str(objective)) / 100) if good + bad else None


def alert_spells(ledger, objective, tiers, min_failures=3):
    """The [start, end] of each damped alert, judged at the end of every minute.

    As with a probe, a change is dated by the start of the minute that brought it.
    `tiers` are the (short, long, factor) of one severity, with windows in minutes.
    """
    ladder = sorted({window for short, long, _ in tiers for window in (short, long)})
    floor = min(factor for _, _, factor in tiers)
    spells, cleared, rung = [], 0, 0

    def above(window, factor):
        return (burn_rate(ledger, now, window, objective) or 0) > Fraction(str(factor))

    def is_met(short, long, factor):
        _, fresh = events_in(ledger, max(now - long * MINUTE, cleared), now)
        return above(short, factor) and above(long, factor) and fresh >= min_failures

    for now in (minute + MINUTE for minute in sorted(ledger)):
        if spells and spells[-1][1] is None:
            if not above(ladder[0], floor) and not above(ladder[rung], floor):
                spells[-1][1], cleared = now - MINUTE, now
        elif above(ladder[0], floor) and any(is_met(*tier) for tier in tiers):
            rung = min(rung + 1, len(ladder) - 1) if now - cleared <= ladder[-1] * MINUTE else 0
            spells.append([now - MINUTE, None])
    return spells
