"""Making a counterexample small and plain, while it stays bad enough."""

import math
from collections.abc import Collection, Iterator

from greedybounds.bounds.language.domain import Key
from greedybounds.bounds.statistics.rounding import PRECISION
from greedybounds.engine.search.archive import Archive
from greedybounds.engine.search.lines import Line
from greedybounds.engine.search.space import with_value
from greedybounds.engine.search.tuning import TUNING

_TO_SHRINK = 600  # runs, to look for a counterexample of a smaller size
_TO_SETTLE = 6000  # and for a worse one, at the end of a range
_SMALL = 32  # from here down, a counterexample's size is lowered one by one
_KEPT_OF_THE_CLOSEST = 0.9999  # by simplifying the instance that comes closest to a bound


def shrinking(
    archive: Archive, first: Key, share: float, least: float = -math.inf, keep: Collection[int] = ()
) -> Iterator[Key]:
    """Yield ever plainer settings, by simplifying in turn each variable but those to ``keep``.

    Their ratio keeps that ``share`` of the first one's, and their log ratio stays above ``least``.
    """
    key, statistic, climbs = first, archive.statistic, archive.climbs
    archive.renew_random_numbers()
    rungs = [3] if statistic.every_run else [1, 2]
    counts = [archive.first_rung(first) * TUNING.halving**rung for rung in rungs]

    def is_bad_enough(plainer: Key, count: int) -> bool:
        values = archive.ratios({first: count, plainer: count})
        if plainer not in values:
            return False
        old, new = (
            statistic.log_ratio(float(statistic.level(values[each])), 1)
            for each in (first, plainer)
        )
        return new >= old + math.log(share) and new > least

    def is_kept(plainer: Key) -> bool:
        return all(is_bad_enough(plainer, count) for count in counts)

    for axis in (axis for axis in reversed(archive.settings.spaces) if axis not in keep):
        while found := next(filter(is_kept, _plainer(archive, key, axis)), None):
            yield (key := found)
            if not climbs:  # only an instance's size is worth getting down to the least
                break
    if climbs:
        floor = max(archive.score(first) + math.log(share), least)
        kept = math.exp(min(floor - archive.score(key), 0)) if floor < math.inf else 1
        plain = climbs.simplified(key, min(kept, 1), archive.climbing_runs(key))
        if is_kept(plain):
            yield plain


def _plainer(archive: Archive, key: Key, axis: int) -> Iterator[Key]:
    settings, climbs = archive.settings, archive.climbs
    plainer, span = settings.shrink(key, axis), settings.ranges.get(axis)
    if climbs is None:
        yield from plainer
        return
    if span and span.whole and span.direction > 0 and span.low < key[axis] <= _SMALL:
        one_less = with_value(key, axis, key[axis] - 1)
        if settings.allows(one_less):
            plainer.append(one_less)
    budget, _ = climbs.afforded(_TO_SHRINK)
    for each in dict.fromkeys(plainer):
        yield from climbs(climbs.jobs(each, each, [key], budget, archive.climbing_runs(key))[:1])


def climbed(archive: Archive, key: Key, line: Line) -> Key:
    """A refutation may come before the search has settled, so its instance gets one more climb."""
    if (climbs := archive.climbs) is None:
        return key
    budget, _ = climbs.afforded(_TO_SETTLE)
    jobs = climbs.jobs(key, key, line.keys, budget, archive.climbing_runs(key))
    count, statistic = archive.first_rung(key) * TUNING.halving, archive.statistic
    values = archive.ratios(dict.fromkeys([key, *climbs(jobs)], count))
    return max(values, key=lambda each: statistic.sign * statistic.level(values[each]))


def as_bad_and_plainer(archive: Archive, key: Key) -> Key:
    """Return the setting with a plainer instance, if that is exactly measured and as bad."""
    if archive.climbs is None or not archive.runs.is_exact(key):
        return key
    plain = archive.climbs.simplified(key, _KEPT_OF_THE_CLOSEST, 0)
    archive.runs.values("plain", {plain: 1})
    loss = archive.score(key) - archive.score(plain)
    return plain if 0 <= loss + PRECISION < 2 * (1 - _KEPT_OF_THE_CLOSEST) else key
