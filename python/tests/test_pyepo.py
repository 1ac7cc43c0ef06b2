"""Our losses give PyEPO's gradients, and its arrays serve as they are."""

import itertools

import numpy as np
import pyepo
import pytest
import torch

import branchlearn as bl

WEIGHTS = np.array([[3, 4, 2, 5, 3, 4]])
SELECTIONS = np.array([own for own in itertools.product([0.0, 1.0], repeat=6) if WEIGHTS[0] @ own <= 10])


class Chooser(pyepo.model.opt.optModel):
    """Tries every decision."""

    def __init__(self, decisions, sense):
        self.decisions, self.modelSense = decisions, sense
        super().__init__()

    def _getModel(self):
        return None, list(range(self.decisions.shape[1]))

    def setObj(self, costs):
        self.costs = np.asarray(costs, np.float64)

    def solve(self):
        decision = self.decisions[np.argmin(self.sign * self.decisions @ self.costs)]
        return decision, decision @ self.costs

    @property
    def sign(self):
        return 1 if self.modelSense == pyepo.EPO.MINIMIZE else -1


@pytest.fixture(params=["knapsack", "path"])
def both(request, grid):
    """The same instances for us and for PyEPO, with predictions."""
    random = np.random.default_rng(0)
    if request.param == "path":
        truth, solver = grid.cost[:8], Chooser(grid.paths, pyepo.EPO.MINIMIZE)
        ours = bl.Dataset("shortest-path", truth, **grid.settings)
    else:
        truth, solver = random.uniform(1, 9, (8, 6)), Chooser(SELECTIONS, pyepo.EPO.MAXIMIZE)
        ours = bl.Dataset("knapsack", truth, weight=WEIGHTS, capacity=[10])
    return ours, solver, pyepo.data.dataset.optDataset(solver, truth, truth), truth + random.normal(0, 3, truth.shape)


def theirs(both, loss):
    """The gradient of PyEPO's `loss` of (predictions, costs, decisions, optima), for each instance."""
    _, costs, decisions, optima = next(iter(torch.utils.data.DataLoader(both[2], batch_size=8)))
    guess = torch.tensor(both[3], dtype=torch.float32, requires_grad=True)
    (8 * loss(guess, costs, decisions, optima)).backward()
    assert guess.grad.abs().max() > 0.01
    return guess.grad.numpy()


def test_the_losses_without_draws(both):
    ours, solver, dataset, guess = both
    func, spread = pyepo.func, ours.truth.std()
    for name, settings, loss in [
        ("spo", {}, func.SPOPlus(solver)),
        ("pg", {"lambda_": 0.6}, lambda p, c, *_: func.perturbationGradient(solver, sigma=0.6)(p, c)),
        (
            "pg",
            {"lambda_": 0.6, "two_sides": True},
            lambda p, c, *_: func.perturbationGradient(solver, 0.6, True)(p, c),
        ),
        ("nce", {}, lambda p, _, w, __: func.noiseContrastiveEstimation(solver, dataset=dataset)(p, w)),
        ("nce", {"map": True}, lambda p, _, w, __: func.contrastiveMAP(solver, dataset=dataset)(p, w)),
        (
            "listwise",
            {"temperature": 1 / spread},
            lambda p, c, *_: func.listwiseLearningToRank(solver, dataset=dataset)(p, c),
        ),
    ]:
        assert np.allclose(ours.gradient(guess, name, **settings), theirs(both, loss), atol=1e-4), (name, settings)


def test_the_losses_with_draws_agree_in_the_mean(both):
    ours, solver, _, guess = both
    draws = {"sigma": 2 / ours.truth.std(), "samples": 50_000}
    pfy = pyepo.func.perturbedFenchelYoung(solver, n_samples=3000, sigma=2)
    assert np.allclose(ours.gradient(guess, "pfy", **draws), theirs(both, lambda p, _, w, __: pfy(p, w)), atol=0.04)
    for two_sides in (False, True):
        imle = pyepo.func.implicitMLE(solver, n_samples=3000, sigma=2, lambd=8, two_sides=two_sides)
        # The mean over 8 instances makes their λ of 8 a push of 1, and their gradient an eighth.
        expected = theirs(both, lambda p, c, *_, imle=imle: solver.sign * (imle(p) * c).sum(1).mean() / 8) * 8
        assert np.allclose(ours.gradient(guess, "imle", lambda_=1, two_sides=two_sides, **draws), expected, atol=0.04)
