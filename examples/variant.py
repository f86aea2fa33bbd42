"""The paper's Algorithm 1 with one piece changed: it never throws an episode's rounds away."""

from functools import partial

import greedybounds as gb

keeps_all = partial(gb.Algorithm1, keep_all=True)
