"""The named distributions. To add one, add a function and list it in LAWS.

A variable is ``value``, an increasing function of a standard variable Y. The rest describes Y.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from greedybounds.bounds.notation.tree import (
    HALF,
    INFINITY,
    ONE,
    PI,
    ZERO,
    Node,
    function,
    name,
    number,
    substituted,
)

Y = name("Y·")
Requirement = tuple[Node, str, Node]


@dataclass(frozen=True, kw_only=True)
class Law:
    value: Node = Y
    low: Node = ZERO
    high: Node = INFINITY
    is_discrete: bool = False
    density: Node = ONE  # or the chance of each whole number
    below: Node = ONE  # the chance of at most Y
    above: Node = ZERO  # the rest, computed so that a small one keeps its digits
    centre: Node = ZERO  # the mean, if the variance is given
    variance: Node | None = None
    log_mgf: Callable[[Node], Node] | None = None
    summed: Callable[[Node], "Law"] | None = None  # the law of the sum of so many copies
    atoms: tuple[Node, Node] | None = None  # a few values and their chances, in place of the above
    normal: tuple[Node, Node] | None = None  # its mean and standard deviation, if it is normal
    requires: tuple[Requirement, ...] = ()


def _listed(*parts: Node) -> Node:
    return Node("list", parts, shape=(number(len(parts)),))


def _is_a_chance(p: Node) -> tuple[Requirement, ...]:
    return (ZERO, "<=", p), (p, "<=", ONE)


def normal(mean: Node, variance: Node) -> Law:
    deviation = function("sqrt", variance)
    return Law(
        value=deviation * Y + mean,
        low=-INFINITY,
        density=function("exp", -(Y**2) / 2) / function("sqrt", PI * 2),
        below=function("Phi", Y),
        above=function("Phi", -Y),
        variance=ONE,
        log_mgf=lambda t: t**2 / 2,
        summed=lambda count: normal(count * mean, count * variance),
        normal=(mean, deviation),
        requires=((ZERO, "<=", variance),),
    )


def size_of_a_normal(deviation: Node) -> Law:
    scaled, density = Y / function("sqrt", number(2)), normal(ZERO, ONE).density * 2
    below, above = function("erf", scaled), function("erfc", scaled)
    return Law(value=deviation * Y, density=density, below=below, above=above, centre=ONE)


def gamma(shape: Node, scale: Node) -> Law:
    exponent = (shape - 1) * function("log", Y) - Y - function("log_gamma", shape)
    return Law(
        value=scale * Y,
        density=function("exp", exponent),
        below=function("gamma_below", shape, Y),
        above=function("gamma_above", shape, Y),
        centre=shape,
        variance=shape,
        log_mgf=lambda t: -shape * function("log", function("max", 1 - t, 0)),
        summed=lambda count: gamma(count * shape, scale),
    )


def exponential(rate: Node) -> Law:
    tail, requires = function("exp", -Y), ((ZERO, "<", rate),)
    return replace(
        gamma(ONE, ONE / rate), density=tail, below=1 - tail, above=tail, requires=requires
    )


def chi_square(degrees: Node) -> Law:
    return replace(gamma(degrees / 2, number(2)), requires=((ZERO, "<", degrees),))


def uniform(low: Node, high: Node) -> Law:
    return Law(
        value=(high - low) * Y + low,
        high=ONE,
        below=Y,
        above=1 - Y,
        centre=HALF,
        variance=ONE / 12,
        requires=((low, "<", high),),
    )


def binomial(count: Node, p: Node) -> Law:
    return Law(
        high=count,
        is_discrete=True,
        density=function("heads", Y, count, p),
        below=function("heads_at_least", count - Y, count, 1 - p),
        above=function("heads_at_least", Y + 1, count, p),
        centre=count * p,
        variance=count * p * (1 - p),
        log_mgf=lambda t: count * function("log", 1 - p + p * function("exp", t)),
        summed=lambda copies: binomial(copies * count, p),
        requires=(*_is_a_chance(p), (ZERO, "<=", count)),
    )


def poisson(mean: Node) -> Law:
    return Law(
        is_discrete=True,
        density=function("arrivals", Y, mean),
        below=function("gamma_above", Y + 1, mean),
        above=function("gamma_below", Y + 1, mean),
        centre=mean,
        variance=mean,
        log_mgf=lambda t: mean * (function("exp", t) - 1),
        summed=lambda count: poisson(count * mean),
        requires=((ZERO, "<=", mean),),
    )


def bernoulli(p: Node) -> Law:
    atoms = _listed(ZERO, ONE), _listed(1 - p, p)
    return Law(atoms=atoms, summed=lambda count: binomial(count, p), requires=_is_a_chance(p))


def rademacher() -> Law:
    return Law(
        atoms=(_listed(-ONE, ONE), _listed(HALF, HALF)),
        summed=lambda count: replace(binomial(count, HALF), value=Y * 2 - count),
    )


def extreme(law: Law, count: Node, is_largest: bool) -> Law:
    """Return the law of the largest or the least of some copies of a variable."""
    each = law.below if is_largest else law.above
    inside, outside = each**count, 1 - each**count
    density = count * each ** (count - 1) * law.density
    if law.is_discrete:
        density = function("abs", inside - at(inside, Y - 1))
    return Law(
        value=law.value,
        is_discrete=law.is_discrete,
        low=law.low,
        high=law.high,
        density=density,
        below=inside if is_largest else outside,
        above=outside if is_largest else inside,
        centre=law.centre,
    )


def at(node: Node, y: Node) -> Node:
    return substituted(node, {Y.value: y})


# Each law by its names, with the number of its parameters.
_NAMED: dict[str, tuple[int, Callable[..., Law]]] = {
    "Normal N Gaussian": (2, normal),
    "Uniform U Unif": (2, uniform),
    "Exponential Exp": (1, exponential),
    "chi2": (1, chi_square),
    "Bernoulli Ber Bern": (1, bernoulli),
    "Binomial Bin Binom": (2, binomial),
    "Poisson Poi Pois": (1, poisson),
    "Rademacher Rad": (0, rademacher),
}
LAWS = {each: (names.split()[0], *law) for names, law in _NAMED.items() for each in names.split()}
