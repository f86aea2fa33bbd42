"""Finding the policy that ``--policy`` names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from functools import partial

from greedybounds.bounds.bandit.replay import EXPLORERS, GREEDY
from greedybounds.bounds.labels import label, option_text
from greedybounds.core.algorithms import episodic, episodic_raw
from greedybounds.core.audit import Audited
from greedybounds.core.policy import PolicyFactory
from greedybounds.core.rivals import RIVALS, rival
from greedybounds.core.validated import ValidatedAlgorithm2
from greedybounds.engine.usercode import load_attribute
from greedybounds.results.paths import with_relative_paths

_PAPERS: dict[str, PolicyFactory] = {"episodic": episodic, "episodic-raw": episodic_raw}
GivenPolicy = str | PolicyFactory
GivenPolicies = GivenPolicy | Sequence[GivenPolicy] | Mapping[str, GivenPolicy]


def load_policy(name: GivenPolicy) -> PolicyFactory:
    """Return the factory called FILE.py:NAME, package.module:NAME, or by a built-in name."""
    if isinstance(name, str) and (name in _PAPERS or name in RIVALS):
        return _PAPERS.get(name) or rival(name)
    factory = name if callable(name) else load_attribute(str(name))
    if factory is None:
        raise ValueError(
            f"unknown policy {name!r}; use FILE.py:NAME, package.module:NAME, or one of "
            + ", ".join([*_PAPERS, *RIVALS])
        )
    return Audited(factory)


def load_policies(given: GivenPolicies) -> dict[str, PolicyFactory]:
    if not isinstance(given, Mapping):
        several = list(given) if isinstance(given, list | tuple) else [given]
        for name, count in Counter(map(label, several)).items():
            if count > 1:
                raise ValueError(f"{count} policies have the name {name}; give each its own")
        given = {label(policy): policy for policy in several}  # type: ignore[misc]
    if not given:
        raise ValueError("there is no policy to simulate")
    return {str(name): load_policy(policy) for name, policy in given.items()}


def policy_name(policy: str | PolicyFactory) -> str:
    """Name a policy for reports and baselines, the same in every process."""
    if isinstance(policy, partial):
        given = [_option(value) for value in policy.args]
        given += [f"{name}={_option(value)}" for name, value in policy.keywords.items()]
        return f"{policy_name(policy.func)}({', '.join(given)})"
    if isinstance(policy, str):
        return with_relative_paths(policy)
    return getattr(policy, "__name__", type(policy).__name__)


def _option(value: object) -> str:
    if isinstance(value, partial) or (callable(value) and is_dataclass(type(value))):
        return label(value)  # its repr would show all that it holds
    return re.sub(r" at 0x\w+", "", option_text(value, repr))


def replay_lineup(chosen: str) -> dict[str, PolicyFactory]:
    """Return the chosen policy, then the baselines. Real data gives no radius, so it is fitted."""
    validated: dict[str, PolicyFactory] = {
        "episodic": ValidatedAlgorithm2,
        "episodic-raw": partial(ValidatedAlgorithm2, precondition=False),
    }
    return {
        name: validated.get(name) or load_policy(name) for name in (chosen, *GREEDY, *EXPLORERS)
    }
