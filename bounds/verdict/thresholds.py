"""Every threshold that a verdict depends on, beside the priors and the tail check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thresholds:
    # With stated constants.
    false_refutations: float = 0.001  # the chance of one, over all of a check's settings
    settings_in_a_search: int = 50  # that chance is shared among so many, if more may be added
    unseen_size: float = 4.0  # a value that was not drawn lies at most so many times as far out
    margin: float = 0.1  # a pass rules out a ratio above 1 plus this
    wanted_margin: float = 0.02  # and goes on to rule out this, while it can afford to
    margin_in_the_exponent: float = 0.04  # a rare event's may be its chance to minus this power
    widest_margin: float = 1.5  # but no more than this
    finalists: int = 3  # the worst settings, which get runs enough to draw rare values

    # With C. On a short range some rival always fits, so these chances are far from 0 and 1.
    pass_under: float = 0.3  # the chance of growth that a pass allows
    pass_up_to_logs_under: float = 0.03  # the same, where any log may stand in for a small power
    violated_over: float = 0.75  # the chance of growth that a violation needs
    sure: float = 0.01  # a chance this near to 0 or 1 is not worth more runs
    sure_of_a_pass: float = 0.0025  # the same for a pass, over the square of the effort
    doubling: float = 1.9  # a ratio that ends so many times higher has visibly grown
    odds_once_doubled: float = 3.5  # multiplies the odds of growth for such a ratio
    within_the_range: float = 0.05  # the chance of growth that the stated range must leave
    slope_confidence: float = 0.97  # of the slopes that are held to the tolerance
    long_range: float = 1000  # a bound that grows so many times would show any plausible term
    far_under: float = 0.1  # a share of the predicted value


THRESHOLDS = Thresholds()
