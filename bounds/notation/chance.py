"""Means and probabilities, rewritten as closed forms, sums and integrals. Nothing is sampled."""

from collections.abc import Mapping
from dataclasses import replace

from greedybounds.bounds.notation import cuts, sources
from greedybounds.bounds.notation.errors import Misread
from greedybounds.bounds.notation.laws import Law, at
from greedybounds.bounds.notation.scope import Random
from greedybounds.bounds.notation.tree import (
    ONE,
    ZERO,
    Node,
    degree,
    function,
    name,
    rewritten,
    substituted,
    walk,
)

_MOST_NESTED = 2  # integrals, or infinite sums
_REMEDY = "state it with a measure, which draws runs"


def mean(body: Node, randoms: Mapping[str, Random], level: int = 0) -> Node:
    """The variables are independent. ``level`` keeps the names of new ones apart."""
    own = {key: each for key, each in randoms.items() if key in body.names}
    body = body.meaning
    if not own:
        return body
    if _passes_through(body, own):
        args = tuple(mean(part, own, level + 1) for part in body.args)
        return replace(body, args=args, is_whole=False)
    new = name(f"X·{level}")
    normals = {key: each for key, each in own.items() if each.law.normal}
    family = min(own, key=lambda key: (own[key].law.atoms is None, key))
    random, others = own[family], {key: own[key] for key in own if key != family}
    if not sources.has_a_recurrence(body, family):
        if random.count and (entries := sources.entries_used(body, family)):
            apart = {each: name(f"{family}·{level}·{at}") for at, each in enumerate(entries)}
            copies = {each.value: Random(random.law, None) for each in apart.values()}
            return mean(rewritten(body, {family}, apart.get), others | copies, level + 1)
        source = None
        if random.count and not body.shape:
            source = sources.as_one_summary(body, family, random, new)
        are_several = family in normals and (random.count or len(normals) > 1)
        if not source and are_several and (source := sources.as_one_normal(body, normals, new)):
            others = {key: own[key] for key in own if key not in normals}
        if not (source or random.count or random.law.atoms):
            source = substituted(body, {family: new}), random.law
        if source and not body.shape:
            return _over_one(mean(source[0], others, level + 1), new, source[1])
    if random.law.atoms is None:
        raise Misread(f"this mean or probability over {family} has no exact form here; {_REMEDY}")
    inner = mean(body, others, level + 1)
    is_exchangeable = bool(random.count and sources.is_exchangeable(inner, family, random.count))
    args = inner, *random.law.atoms, *filter(None, [random.count])
    return Node("atoms", args, is_exchangeable, body.shape, binds=family)


def _passes_through(body: Node, randoms: Mapping[str, Random]) -> bool:
    """Tell whether the mean of it is the same operation on the means of its parts."""
    each = [part.names & randoms.keys() for part in body.args]
    if body.op in ("mul", "matmul"):
        return not each[0] & each[1]
    if body.op == "prod" and len(randoms) == 1 and not any(each[1:]):
        [family] = randoms
        entries = sources.entries_used(body.args[0], family) or []
        return [entry.args[1].value for entry in entries] == [body.binds]
    return body.op in ("add", "sub", "neg") or (body.op in ("div", "sum") and not any(each[1:]))


def _is_an_event(node: Node) -> bool:
    node = node.meaning
    is_a_join = node.op == "function" and node.value in ("max", "min")
    return node.op == "compare" or (is_a_join and all(map(_is_an_event, node.args)))


def _over_one(body: Node, variable: Node, law: Law) -> Node:
    y = name(f"Y{variable.value}", is_whole=law.is_discrete)
    body = substituted(body, {variable.value: at(law.value, y)}).meaning
    if (closed := _closed_form(body, y.value, law)) is not None:
        return closed
    if _is_an_event(body):
        try:
            edges = cuts.jumps(body, y.value)
        except cuts.Unsolved:
            if not law.is_discrete:
                raise Misread(f"the event cannot be solved for its variable; {_REMEDY}") from None
        else:
            args = body, at(law.below, y), at(law.above, y), law.low, law.high, law.centre, *edges
            return Node("chance", args, law.is_discrete, binds=y.value)
    nested = [
        node for node in walk(body) if node.op in ("integral", "counts") and y.value in node.names
    ]
    if len(nested) >= _MOST_NESTED:
        raise Misread(f"this mean needs too many integrals; {_REMEDY}")
    weighted = body * at(law.density, y)
    if law.is_discrete:
        return Node("counts", (weighted, law.high, law.centre), binds=y.value)
    edges = [law.centre, *cuts.bends(body, y.value)]
    return Node("integral", (weighted, law.low, law.high, *edges), binds=y.value)


def _closed_form(body: Node, y: str, law: Law) -> Node | None:
    def value(node: Node, x: Node) -> Node:
        return substituted(node, {y: x})

    if law.variance and degree(body, {y}) <= 1:
        return value(body, law.centre)
    if law.variance and degree(body, {y}) == 2:  # two points with the same mean and variance
        step = function("sqrt", law.variance)
        return (value(body, law.centre + step) + value(body, law.centre - step)) / 2
    is_an_exponential = body.op == "function" and body.value == "exp"
    if law.log_mgf and is_an_exponential and degree(exponent := body.args[0], {y}) == 1:
        start = value(exponent, ZERO)
        return function("exp", start + law.log_mgf(value(exponent, ONE) - start))
    return None
