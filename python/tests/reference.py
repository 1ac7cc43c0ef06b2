"""The knapsack by brute force, in plain Python. It serves as independent truth, and as a solver to trace."""

from itertools import product

import numpy as np


def solve(p):
    best, most = None, None
    for take in product([0, 1], repeat=len(p["value"])):
        worth = sum(v for v, t in zip(p["value"], take, strict=True) if t)
        if (most is None or worth > most) and (not any(take) or feasible(take, p)):
            best, most = take, worth
    return best


def feasible(take, truth):
    return sum(w for w, t in zip(truth["weight"], take, strict=True) if t) <= truth["capacity"]


def drop_heaviest(take, truth):
    take = np.array(take)
    while not feasible(take, truth):
        take[np.argmax(take * truth["weight"])] = 0
    return take


def mean_regret(sack, predicted):
    """Post-hoc regret under the settings of the fixture `sack`."""
    regrets = []
    for value, weight, guess in zip(sack.value, sack.weight, predicted, strict=True):
        truth = {"value": value, "weight": weight, "capacity": 20}
        take = solve({**truth, "weight": guess})
        kept = drop_heaviest(take, truth)
        regrets.append(value @ solve(truth) - value @ kept + 2 * (sum(take) - sum(kept)))
    return np.mean(regrets)
