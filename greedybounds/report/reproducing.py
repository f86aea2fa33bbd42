"""The functions that are copied into a counterexample's script. They need numpy alone."""

from typing import Any


def ratio_of_sides(rows: Any) -> Any:
    """It is 1 where the sides are equal, and grows with the left side at any signs."""
    import numpy as np

    left, right = rows.T
    found = np.where(right == 0, 1 + left, left / np.where(right == 0, 1, right))
    return np.where(right < 0, 2 - found, found)


def measured_once(theorem: Any, case: Any, measure: Any, arguments: Any, rng: Any) -> Any:
    """Return what the statement takes from one run of the measure, by name."""
    from collections.abc import Mapping
    from copy import deepcopy

    import numpy as np

    own = {name: np.array(rows) for name, rows in case["instance"].items()} | {"rng": rng}
    found = measure(**deepcopy(arguments), **{name: own[name] for name in theorem["takes"]})
    is_named = isinstance(found, Mapping)
    return {name: np.float64(found[name] if is_named else found) for name in theorem["measured"]}


def both_sides(case: Any, named: Any, sides: Any, given: Any, at: Any = None) -> Any:
    """Return a row for each position that counts, or for the one position ``at``."""
    import numpy as np

    t = 1.0 + np.arange(max(np.size(value) for value in named.values()))
    with np.errstate(all="ignore"):
        rows = np.transpose(np.broadcast_arrays(*sides({"C": 1.0, "t": t} | named, np), t)[:2])
    if at:
        rows = rows[t == at]
    elif case["position"]:
        rows = rows[[bool(given(named | {"t": int(each)}, np)) for each in t]]
    return rows.astype(float).clip(-1e300, 1e300)  # as a report stores infinity


def print_setting(case: Any) -> None:
    if case["setting"]:
        print("At", ", ".join(f"{name} = {value!a}" for name, value in case["setting"].items()))


def reproduces(
    theorem: Any, cases: Any, measure: Any, arguments: Any, values: Any, sides: Any, given: Any
) -> bool:
    """Measure each case on the random streams of the check, and print both sides."""
    import numpy as np

    sign = 1 if theorem["side"] == "upper" else -1
    share = None if theorem["every_run"] else theorem["quantile"]
    of_means = not (share or theorem["every_run"])
    tolerance = 1e-6  # relative; another machine may round differently
    more = 8  # if runs cannot be repeated, so many times the runs are taken
    errors = 4  # and so many standard errors are allowed

    def runs(case: Any, taken: Any, named: Any, times: int) -> Any:
        """Return the worst row of each run."""
        streams, calls = case["streams"].items() or [("0", 1)], []
        for stream, size in streams:
            for number in range(size * times):
                bits = np.random.SFC64((theorem["seed"], int(stream, 16), number))
                calls.append(
                    measured_once(theorem, case, measure, taken, np.random.Generator(bits))
                )
        if theorem["takes_means_first"]:
            calls = [{name: np.mean([each[name] for each in calls]) for name in calls[0]}]
        at = case["position"] if of_means else None
        tables = [both_sides(case, named | each, sides, given, at) for each in calls]
        return np.array([rows[(sign * ratio_of_sides(rows)).argmax()] for rows in tables])

    def level(rows: Any) -> Any:
        if of_means:
            return rows.mean(axis=0)
        place, rows = share or float(sign > 0), rows[ratio_of_sides(rows).argsort()]
        return np.array([np.interp(place, np.linspace(0, 1, len(rows)), side) for side in rows.T])

    print(f"{theorem['id']!a}: {theorem['statement']!a}")
    agrees, ratios = True, []
    for case, taken, named in zip(cases, arguments, values, strict=True):
        rows, margin = runs(case, taken, named, 1), 0.0
        stored = np.array([case["measured"], case["bound"]], dtype=float)
        # A report shows the statistic or, if a side is a formula, the run that is nearest to it.
        shown = [level(rows), *([] if of_means else rows)]
        matches = np.isclose(shown, stored, rtol=tolerance, atol=0).all(axis=1).any()
        # Another machine's rounding can break a tie the other way, and so change a whole run.
        is_random = (rows != rows[0]).any() and not theorem["every_run"]
        if not matches and (is_random or (rows != runs(case, taken, named, 1)).any()):
            print("The runs are not those of the check, so this is a statistical test.")
            count, rows, rng = len(rows), runs(case, taken, named, more), np.random.default_rng(0)
            stderr = np.std([ratio_of_sides(level(rng.choice(rows, count))) for _ in range(200)])
            apart = abs(ratio_of_sides(level(rows)) - ratio_of_sides(stored))
            matches = theorem["every_run"] or apart <= errors * stderr * (1 + 1 / more) ** 0.5
            margin = 0.0 if theorem["every_run"] else errors * stderr / more**0.5
        (left, right), ratio = level(rows), ratio_of_sides(level(rows))
        agrees &= bool(matches)
        ratios.append(sign * (ratio + np.array([-margin, margin])))
        print_setting(case)
        print(f"  left side:  {left:.12g} on {len(rows)} run(s); the check found {stored[0]:.12g}")
        constant = " with C = 1" if theorem["has_constant"] else ""
        print(f"  right side: {right:.12g}{constant}")
        print(f"  ratio: {ratio:.12g}")
    if len(cases) > 1:
        print("No one setting refutes a bound with C. These show the trend that the check fitted.")
    breaks = ratios[-1].min() > (ratios[0].max() if len(cases) > 1 else sign)
    print("Reproduced." if agrees and breaks else "NOT reproduced.")
    return bool(agrees and breaks)


def reproduces_by_repeats(
    theorem: Any, cases: Any, measure: Any, arguments: Any, values: Any, sides: Any, given: Any
) -> bool:
    """Estimate each case again on new runs, under a probability or for a mean of rare runs.

    A chance that is too small for plain runs needs greedybounds, for its subset simulation.
    """
    import numpy as np

    sign, rng = 1 if theorem["side"] == "upper" else -1, np.random.default_rng(theorem["seed"])
    errors = 3  # a violation must stand by so many standard errors
    most_repeats = 1024

    def repeat(case: Any, taken: Any, named: Any) -> Any:
        """Estimate the chance of failure and the ratio at the allowed one, or the means' ratio."""

        def call(rng: Any) -> Any:
            return measured_once(theorem, case, measure, taken, rng)

        def ratio(measured: Any, at: Any = None) -> Any:
            rows = both_sides(case, named | measured, sides, given, at)
            return (sign * ratio_of_sides(rows)).max()

        # A report of format 3 gives the runs of which the worst fails half the time.
        allowed = case["allowed"] or 1 - 0.5 ** (1 / named.get("runs in a block", np.inf))
        if allowed >= theorem["plain_from"]:
            ratios = np.array([ratio(call(rng)) for _ in range(int(4 / allowed) + 16)])
            return np.mean(ratios > sign), np.quantile(ratios, 1 - allowed), allowed
        from greedybounds.bounds.rare.scripted import estimated_mean, estimated_tail

        if allowed:
            return *estimated_tail(call, ratio, sign, allowed, rng), allowed
        if theorem["takes_means_first"]:
            names = theorem["measured"]
            means = estimated_mean(lambda rng: [*map(call(rng).get, names)], rng)
            return 0, ratio(dict(zip(names, means, strict=True))), 0
        at = case["position"]
        rows = estimated_mean(
            lambda rng: both_sides(case, named | call(rng), sides, given, at), rng
        )
        return 0, sign * ratio_of_sides(rows)[0], 0

    print(f"{theorem['id']!a}: {theorem['statement']!a}")
    tables, breaks = [[repeat(*each)] for each in zip(cases, arguments, values, strict=True)], False
    while not breaks and len(tables[0]) < most_repeats:
        for table, *each in zip(tables, cases, arguments, values, strict=True):
            table += [repeat(*each) for _ in range(max(len(table), 7))]
        means = np.mean(tables, axis=1)
        stderrs = np.std(tables, axis=1, ddof=1) / len(tables[0]) ** 0.5
        if len(cases) > 1:
            excess, stderr = means[-1, 1] - means[0, 1], np.hypot(stderrs[0, 1], stderrs[-1, 1])
        elif means[0, 2]:
            excess, stderr = means[0, 0] - means[0, 2], stderrs[0, 0]
        else:
            excess, stderr = means[0, 1] - sign, stderrs[0, 1]
        breaks = bool(excess > errors * stderr)
        if excess < -errors * stderr:
            break
    for case, (chance, ratio, allowed), stderr in zip(cases, means, stderrs, strict=True):
        print_setting(case)
        if allowed and len(cases) == 1:
            print(f"  it fails with probability {chance:.3g} +- {stderr[0]:.2g}", end=", ")
            print(f"where {allowed:.3g} is allowed")
        else:
            print(f"  left side / right side: {sign * ratio:.4g} +- {stderr[1]:.2g}")
    print(f"These are estimates with standard errors, from {len(tables[0])} new repeats.")
    print("Reproduced." if breaks else "NOT reproduced.")
    return breaks


def reproduces_without_noise(
    theorem: Any, cases: Any, measure: Any, arguments: Any, values: Any, sides: Any, given: Any
) -> bool:
    """Work out both sides in floating point and, if they were certified, exactly too."""
    import numpy as np

    sign, ratios, agrees = 1 if theorem["side"] == "upper" else -1, [], True
    print(f"{theorem['id']!a}: {theorem['statement']!a}")
    for case, taken, named in zip(cases, arguments, values, strict=True):
        with np.errstate(all="ignore"):
            measured = measured_once(theorem, case, measure, taken, np.random.default_rng(0))
        rows = both_sides(case, named | measured, sides, given)
        left, right = row = rows[(sign * ratio_of_sides(rows)).argmax()]
        print_setting(case)
        print(f"  left side:  {left:.12g}; the check found {case['measured']:.12g}")
        print(f"  right side: {right:.12g}{' with C = 1' if theorem['has_constant'] else ''}")
        agrees &= np.allclose(row, [case["measured"], case["bound"]], rtol=1e-6, atol=0)
        ratios.append(sign * ratio_of_sides(row))
    if len(cases) > 1:
        print("No one setting refutes a bound with C. These show the trend that the check fitted.")
    breaks = bool(agrees and ratios[-1] > (ratios[0] if len(cases) > 1 else sign))
    if theorem["certified"]:
        try:
            from greedybounds.bounds.exact.scripted import verified
        except ImportError:
            print("That is floating point. To verify it exactly, install greedybounds.")
        else:
            parts = measure, sides, given, theorem["conditions"]
            breaks = verified(theorem, cases, parts, arguments, values)
    print("Reproduced." if breaks else "NOT reproduced.")
    return breaks
