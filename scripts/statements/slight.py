"""Ratios that grow very slowly, beside ones that level off, for tuning."""

from math import log, sqrt

from greedybounds import Theorem

UP_TO_LOGS = "y <= C * sqrt(n) up to log factors"
SHARED_LOG = "y <= C * sqrt(k * n) * log(k * n)"


def curve(id, statement, mean, ends, spread=0.2):
    def measure(n, rng):
        return mean(n) * rng.lognormal(0, spread)

    return Theorem(id=id, statement=statement, measure=measure, over={"n": ends})


def surface(id, mean):
    def measure(k, n, rng):
        return mean(k, n) * rng.lognormal(0, 0.3)

    over = {"k": (2, 128), "n": (16, 1024)}
    return Theorem(id=id, statement=SHARED_LOG, measure=measure, over=over)


TRUE = [
    curve("two-logs", UP_TO_LOGS, lambda n: sqrt(n) * log(n) ** 2, (64, 16384)),
    curve("one-log", UP_TO_LOGS, lambda n: sqrt(n) * log(n), (16, 4096), 0.3),
    curve("shifted-logs", UP_TO_LOGS, lambda n: sqrt(n) * log(20 * n) ** 1.5, (8, 1000), 0.3),
    curve("flat", "y <= C", lambda n: 1, (4, 1000), 0.5),
    curve("plateau", "y <= C", lambda n: 1 - 1 / sqrt(n), (4, 1000)),
    curve("slow-plateau", "y <= C", lambda n: 1 - n ** (-1 / 3), (16, 10**4)),
    curve("saturating", "y <= C", lambda n: n / (n + 8), (2, 200), 0.4),
    curve("log-plus", "y <= C * log(n)", lambda n: log(n) + 0.6, (4, 1000), 0.3),
    curve("log-minus", "y <= C * log(n)", lambda n: log(n) - 0.6, (4, 1000), 0.3),
    surface("shared-log", lambda k, n: sqrt(k * n) * log(k * n)),
]
FALSE = [
    curve("power-and-log", UP_TO_LOGS, lambda n: n**0.6 * log(n), (64, 16384)),
    curve("power", UP_TO_LOGS, lambda n: n**0.6, (16, 4096), 0.3),
    curve("log-log", "y <= C", lambda n: log(log(n)), (16, 10**5)),
    curve("root-log-log", "y <= C * sqrt(n)", lambda n: sqrt(n * log(log(n))), (16, 10**5)),
    curve("power-for-log", "y <= C * log(n)", lambda n: n**0.15, (4, 1000)),
    curve("power-for-shifted-log", "y <= C * log(10 * n)", lambda n: n**0.2, (2, 200), 0.3),
    curve("twentieth-root", "y <= C", lambda n: n**0.05, (4, 1000)),
    curve("root-log", "y <= C", lambda n: sqrt(log(n)), (1000, 10**6), 0.4),
    surface("power-for-shared-log", lambda k, n: k**0.68 * sqrt(n)),
]
