"""Problems of the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from ._columns import listed

Role = Literal["objective", "constraint", "known"]


@dataclass(frozen=True)
class _Problem:
    solve: Callable[..., Any]
    _: KW_ONLY
    maximize: bool = False
    per_instance: Sequence[str] = ()
    element: str = "element"
    binary: bool = False

    def __sklearn_clone__(self) -> "_Problem":
        # A deep copy would reach the solver, and many hold a licence or a handle that cannot be copied.
        return self


@dataclass(frozen=True, kw_only=True)
class LinearProblem(_Problem):
    """A problem with unknown objective coefficients, given by nothing but its solver.

    Args:
        solve: `solve(costs)` returns an optimal amount for each element. The costs may have any sign and any size.
            If there are `known` parameters it is `solve(costs, known)`, with a dictionary of them.
        maximize: Whether the objective, `costs @ amounts`, is a gain.
        name: What the data calls the coefficients.
        known: The further parameters that differ between instances.
        per_instance: Those of `known` that are one number for an instance, and not one for each element.
        tolerance: The relative gap to the optimum that the solver may leave.
        known_term: Whether the objective has a further term that the decision alone determines, such as a fee. The
            solver then optimizes the sum of both, and returns `(amounts, term)`.
        element: The column that names an element in a `Table`.
        binary: Whether every amount is 0 or 1, which the Hamming loss of `blackbox` needs.
    """

    name: str = "cost"
    known: Sequence[str] = ()
    tolerance: float = 0.0
    known_term: bool = False

    @property
    def parameters(self) -> dict[str, Role]:
        """Each parameter's role."""
        known: dict[str, Role] = dict.fromkeys(listed(self.known), "known")
        return {self.name: "objective", **known}


@dataclass(frozen=True, kw_only=True)
class TracedProblem(_Problem):
    """A problem whose solver is plain Python, which is run on `Number`s. Its constraints may be predicted.

    A decision is an amount for each element. `parameters` and `truth` below are dictionaries with an array for each
    parameter, or one number if it is `per_instance`. All the functions must be deterministic.

    Args:
        solve: `solve(parameters)` returns an optimal decision. Known parameters are floats, and the others `Number`s.
        parameters: Each parameter's role: "objective", "constraint", or "known" if it is never predicted.
        feasible: `feasible(decision, truth)` tells whether a decision meets the true constraints.
        objective: `objective(decision, truth)` is what a decision is truly worth, or costs. By default it is the first
            parameter times the decision.
        maximize: Whether the objective is a gain.
        per_instance: The parameters that are one number for an instance, and not one for each element.
        element: The column that names an element in a `Table`.
        binary: Whether every amount is 0 or 1, which the Hamming loss of `blackbox` needs.
    """

    parameters: dict[str, Role]
    feasible: Callable[..., Any] | None = None
    objective: Callable[..., Any] | None = None


@dataclass(frozen=True, kw_only=True)
class BlackBoxProblem(_Problem):
    """A problem with any solver and a second stage of your own. Its constraints may be predicted.

    `parameters` and `truth` below are dictionaries with an array for each parameter, or one number if it is
    `per_instance`. Both functions must be deterministic.

    Args:
        solve: `solve(parameters)` returns an optimal plan, as a list of numbers, or `None` if there is none.
        parameters: Each parameter's role: "objective", "constraint", or "known" if it is never predicted.
        recourse: `recourse(plan, truth)` returns the plan after the second stage, and the objective that it achieves
            with all charges. It returns `None` if the plan cannot be repaired.
        variables: The names of a plan's numbers. By default a plan has an amount for each element.
        maximize: Whether the objective is a gain.
        tolerance: The relative gap to the optimum that the solver may leave.
        per_instance: The parameters that are one number for an instance, and not one for each element.
        element: The column that names an element in a `Table`.
    """

    parameters: dict[str, Role]
    recourse: Callable[..., Any]
    variables: Sequence[str] | None = None
    tolerance: float = 0.0


OwnProblem = LinearProblem | BlackBoxProblem | TracedProblem
