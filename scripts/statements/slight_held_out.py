"""More ratios that grow very slowly or level off, kept out of tuning."""

from math import log, sqrt

import numpy as np

from greedybounds import Theorem


def curve(id, statement, mean, ends):
    def measure(n, rng):
        return mean(n) * rng.gamma(12) / 12

    return Theorem(id=id, statement=statement, measure=measure, over={"n": ends})


def largest_scaled_sum(n, rng):
    """The largest |S(t)| / sqrt(t) of a normal walk, at the powers of 1.5 up to n."""
    times = 1.5 ** np.arange(int(log(n, 1.5)) + 1)
    walk = rng.normal(0, np.sqrt(np.diff(times, prepend=0))).cumsum()
    return float(np.abs(walk / np.sqrt(times)).max())


def records(n, rng):
    """The records among n independent values. Their mean is the harmonic number."""
    return float((rng.random(n) < 1 / np.arange(1, n + 1)).sum())


WALK = {"measure": largest_scaled_sum, "over": {"n": (16, 10**6)}}
TRUE = [
    Theorem(id="iterated-log", statement="y <= C * sqrt(log(log(n)))", **WALK),
    Theorem(id="records", statement="y <= C * log(3 * n)", measure=records, over={"n": (2, 500)}),
    curve("sorting", "y <= C * n up to log factors", lambda n: n * log(n) - n, (16, 10**4)),
    curve("root-log", "y <= C * sqrt(log(n))", lambda n: sqrt(2 * log(n) - 1), (8, 2000)),
    curve("plateau", "y <= C * n", lambda n: n - 1.2 * sqrt(n), (8, 4000)),
]
FALSE = [
    Theorem(id="no-iterated-log", statement="y <= C", **WALK),
    curve("sieve", "y <= C * n", lambda n: n * (log(log(n)) + 0.26), (100, 10**6)),
    curve("power-and-log", "y <= C * n up to log factors", lambda n: n**1.12 * log(n), (16, 10**4)),
    curve("power-for-log", "y <= C * log(5 * n)", lambda n: n**0.17, (4, 400)),
    curve("power-for-root-log", "y <= C * sqrt(log(n))", lambda n: n**0.11, (8, 2000)),
]
