import pytest

import greedybounds as gb


def measure(n, p, rng):
    return n


FIELDS = {
    "id": "mine",
    "statement": "y <= C * n",
    "measure": measure,
    "over": {"n": (1, 9), "p": (1, 9)},
}
BANDIT = {
    "measure": None,
    "bandit": gb.Bandit(),
    "statement": "regret <= C * T",
    "over": {"T": (8, 99)},
}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"statement": "y <= C * N"}, r"unknown variable N; did you mean n\?"),
        ({"statement": "y = n"}, "NAME <= FORMULA"),
        ({"statement": None}, "must be text"),
        ({"statement": "y <= C * log(n)"}, r"at n=1, p=1: the bound C \* log\(n\) is 0"),
        ({"statement": "y <= C * (5 - p)"}, "p=9.*is -4"),
        ({"statement": "y <= C * sqrt(n - p + 1)"}, "n=1, p=9.*undefined"),
        ({"statement": "y <= C * exp(1000 * n)"}, "too large"),
        ({"statement": "y <= C * n + p"}, "C must multiply the whole bound"),
        ({"given": "n > 2 * q"}, "unknown variable q"),
        ({"given": "n > 10 * p"}, "the domain is empty: no setting suits n > 10"),
        ({"given": "n + p"}, "not a condition"),
        ({"over": {"n": (9, 1), "p": 1}}, "the domain is empty"),
        ({"over": {"n": [], "p": 1}}, "the domain is empty"),
        ({"over": {"n": (0, 9), "p": 1}}, "ends above 0"),
        ({"over": {"n": (1, 9), "p": 1, "C": 2}}, "C cannot name"),
        ({"measure": lambda m, p, rng: 1}, "the measure takes an unknown variable m"),
        ({"measure": lambda n, rng: 1}, "must also take p"),
        ({"measure": None}, "either a measure or a bandit"),
        ({"derived": {"a": "b", "b": "n"}}, "unknown variable b"),
        ({"quantile": 2}, "quantile"),
        ({"limits": {"n": "big"}}, "limits"),
        ({"policy": "oful"}, "needs a bandit"),
        (
            BANDIT | {"statement": "regrets <= C * T"},
            "unknown quantity regrets; did you mean regret",
        ),
        (
            BANDIT | {"over": {"T": (8, 99), "sigam": 0.1}},
            "unknown variable sigam; did you mean sigma",
        ),
        (BANDIT | {"over": {"T": (8, 99), "p": 2, "s": 3}}, "empty.*sparsity 3 is above"),
        (
            BANDIT | {"over": {"T": (8, 99), "adversary": ["zero", "kind"]}},
            "unknown adversary 'kind'",
        ),
    ],
)
def test_a_bad_theorem_is_refused_with_its_cause(change, message):
    with pytest.raises(ValueError, match=f"theorem mine: .*{message}"):
        gb.Theorem(**FIELDS | change)
