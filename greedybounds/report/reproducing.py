"""The function that is copied into each counterexample's script. It needs numpy alone."""

from typing import Any


def reproduces(
    theorem: Any, cases: Any, measure: Any, arguments: Any, values: Any, sides: Any, given: Any
) -> bool:
    """Measure each case on the random streams of the check, and print both sides."""
    from collections.abc import Mapping
    from copy import deepcopy

    import numpy as np

    sign = 1 if theorem["side"] == "upper" else -1
    share = 0.5 if theorem["probability"] else theorem["quantile"]  # a block fails half the time
    if theorem["every_run"]:  # as a step that is marked "always" is
        share = None
    of_means = not (share or theorem["every_run"])
    tolerance = 1e-6  # relative; another machine may round differently
    more = 8  # if runs cannot be repeated, so many times the runs are taken
    errors = 4  # and so many standard errors are allowed

    def ratio(rows: Any) -> Any:
        """It is 1 where the sides are equal, and grows with the left side at any signs."""
        left, right = rows.T
        found = np.where(right == 0, 1 + left, left / np.where(right == 0, 1, right))
        return np.where(right < 0, 2 - found, found)

    def call(case: Any, taken: Any, named: Any, rng: Any) -> Any:
        """Return both sides at each position that counts."""
        own = {name: np.array(rows) for name, rows in case["instance"].items()} | {"rng": rng}
        found = measure(**deepcopy(taken), **{name: own[name] for name in theorem["takes"]})
        for name in theorem["measured"]:
            named = named | {name: np.float64(found[name] if isinstance(found, Mapping) else found)}
        t = 1.0 + np.arange(max(np.size(named[name]) for name in theorem["measured"]))
        with np.errstate(all="ignore"):
            rows = np.transpose(np.broadcast_arrays(*sides({"C": 1.0, "t": t} | named, np), t)[:2])
        if case["position"] and of_means:
            rows = rows[t == case["position"]]
        elif case["position"]:
            rows = rows[[bool(given(named | {"t": int(each)}, np)) for each in t]]
        return rows.astype(float).clip(-1e300, 1e300)  # as a report stores infinity

    def worst(case: Any, taken: Any, named: Any, rng: Any) -> Any:
        """With a probability, a run is the worst of a block of calls, whose size is drawn."""
        size = named.get("runs in a block", 1) if case["streams"] else 1
        if theorem["probability"] and case["streams"]:
            holds, size = 0.5 ** (1 / size), int(size)
            size += rng.random() < (holds**size - 0.5) / (holds**size * (1 - holds))
        calls = [call(case, taken, named, rng) for _ in range(size)]
        rows = np.concatenate(calls or [np.zeros((1, 2))])
        return rows[(sign * ratio(rows)).argmax()]

    def runs(case: Any, taken: Any, named: Any, times: int) -> Any:
        streams = case["streams"].items() or [("0", 1)]
        seeds = [
            (theorem["seed"], int(s, 16), n) for s, size in streams for n in range(size * times)
        ]
        generators = (np.random.Generator(np.random.SFC64(seed)) for seed in seeds)
        return np.array([worst(case, taken, named, rng) for rng in generators])

    def level(rows: Any) -> Any:
        if of_means:
            return rows.mean(axis=0)
        place, rows = share or float(sign > 0), rows[ratio(rows).argsort()]
        return np.array([np.interp(place, np.linspace(0, 1, len(rows)), side) for side in rows.T])

    print(f"{theorem['id']!a}: {theorem['statement']!a}")
    agrees, ratios = True, []
    for case, taken, named in zip(cases, arguments, values, strict=True):
        rows, margin = runs(case, taken, named, 1), 0.0
        stored = np.array([case["measured"], case["bound"]], dtype=float)
        # A report shows the statistic or, if a side is a formula, the run that is nearest to it.
        shown = [level(rows), *([] if of_means else rows)]
        matches = np.isclose(shown, stored, rtol=tolerance, atol=0).all(axis=1).any()
        if not matches and (rows != runs(case, taken, named, 1)).any():
            print("The measure has randomness of its own, so this is a statistical test.")
            count, rows, rng = len(rows), runs(case, taken, named, more), np.random.default_rng(0)
            stderr = np.std([ratio(level(rng.choice(rows, count))) for _ in range(200)])
            slack = errors * stderr * (1 + 1 / more) ** 0.5
            matches = theorem["every_run"] or abs(ratio(level(rows)) - ratio(stored)) <= slack
            margin = 0.0 if theorem["every_run"] else errors * stderr / more**0.5
        left, right = level(rows)
        agrees &= bool(matches)
        ratios.append(sign * (ratio(level(rows)) + np.array([-margin, margin])))
        if case["setting"]:
            print("At", ", ".join(f"{name} = {value!a}" for name, value in case["setting"].items()))
        print(f"  left side:  {left:.12g} on {len(rows)} run(s); the check found {stored[0]:.12g}")
        constant = " with C = 1" if theorem["has_constant"] else ""
        print(f"  right side: {right:.12g}{constant}")
        print(f"  ratio: {ratio(level(rows)):.12g}")
    if len(cases) > 1:
        print("No one setting refutes a bound with C. These show the trend that the check fitted.")
    breaks = ratios[-1].min() > (ratios[0].max() if len(cases) > 1 else sign)
    print("Reproduced." if agrees and breaks else "NOT reproduced.")
    return bool(agrees and breaks)
