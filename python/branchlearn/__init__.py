"""Train linear predictors for the quality of the decisions that they lead to, by exact line search on post-hoc regret.

`Estimator` trains and applies a model. `Arrays` and `Table` hold instances, and `Program`, `LinearProblem`,
`BlackBoxProblem` and `TracedProblem` describe a problem of your own. `score_predictions` scores any other predictor,
and `compare` runs a whole study. `Dataset` gives the regret and its gradient for a model that is trained elsewhere,
and the modules `torch`, `lightgbm` and `xgboost` fit it to those libraries.
"""

from ._arrays import Arrays
from ._compare import Comparison, compare
from ._dataset import Dataset
from ._estimator import Estimator
from ._landscape import Landscape
from ._native import DEFAULT_METHOD, METHODS, Number, Scaled, TraceError, __version__
from ._problems import BlackBoxProblem, LinearProblem, TracedProblem
from ._program import Program
from ._scoring import score_predictions
from ._sklearn import NotFittedError
from ._table import Table

__all__ = [
    "DEFAULT_METHOD",
    "METHODS",
    "Arrays",
    "BlackBoxProblem",
    "Comparison",
    "Dataset",
    "Estimator",
    "Landscape",
    "LinearProblem",
    "NotFittedError",
    "Number",
    "Program",
    "Scaled",
    "Table",
    "TraceError",
    "TracedProblem",
    "__version__",
    "compare",
    "score_predictions",
]
