"""Sivakumar, Wu and Banerjee, ICML 2020: one result a file, written with public names only.

w is the Gaussian width of the norm's descent cone, sigma the perturbation, and kappa the reward
noise. The paper's prose hides kappa and log factors, so some statements are reconstructed from it.
"""

from greedybounds.bounds.paper import (
    eigenvalue,
    estimation_error,
    margin,
    multi_regret,
    proof,
    sample_size,
    single_regret,
    warm_start,
)

CITATION = "Sivakumar, Wu and Banerjee, ICML 2020"
_RESULTS = (sample_size, eigenvalue, estimation_error, single_regret, multi_regret, warm_start)
THEOREMS = tuple(theorem for result in (*_RESULTS, margin, proof) for theorem in result.THEOREMS)
CLAIMS = tuple(claim for result in _RESULTS for claim in result.CLAIMS)
