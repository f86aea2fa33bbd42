"""The margin condition.

Guarantee: given that a perturbation is at least r, it passes r by a further sigma^2 / r with a
chance that is bounded away from 0.
Condition: r >= sigma.
Finding: that chance is 0.143 at r = sigma, and rises toward 1 / e.
Source: the paper's margin condition; the constants are computed here.
"""

from greedybounds import Theorem

MARGIN = Theorem(
    id="paper/margin",
    title="A perturbation that is large is often larger still, by a margin of σ² / r.",
    statement=r"0.14 \le \Pr[\eta \ge r + \sigma^2 / r \mid \eta \ge r] \le 1 / e",
    where=r"\eta \sim \mathcal{N}(0, \sigma^2); r \ge \sigma > 0",
    source="the margin condition",
    reconstructed=True,
)
THEOREMS = (MARGIN,)
