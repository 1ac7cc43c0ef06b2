"""The estimator, after scikit-learn's conventions."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _sklearn
from ._call import Call, as_data
from ._columns import Floats, only
from ._keys import with_own_keys
from ._landscape import Landscape, increasing, landscape
from ._native import Model
from ._scoring import prediction_tables
from ._settings import FilePath, Problem, Settings
from ._table import Table

_NAMED = ("problem", "unknown", "features", "correction", "penalty", "method", "threads")


class Estimator:
    """Trains a predictor of a problem's unknown parameters for the regret of the decisions that it leads to.

    A sample is a whole instance. Wherever a method takes `X`, that is an array of features (instances × elements ×
    features, or instances × features for per-element coefficients), `Arrays`, a `Table`, a data file, or "train",
    "valid" or "test" for that part of a problem file's data. `y` has the true values of the unknown parameter,
    instances × elements, unless `X` has them. For several unknown parameters it is a dictionary.

    Args:
        problem: A built-in kind such as "knapsack" or "program", a problem file, or one such as `LinearProblem`.
        unknown: The parameter or parameters to predict. By default those of the problem file, or else the first.
        features: The columns to predict from, and products such as "price*weight". By default all of an array's. For
            several unknown parameters it may be a dictionary.
        correction: A correction's name, or a function `correction(decision, truth)` that returns a feasible decision.
        penalty: Such as `{"proportional": 0.1}`, or a function `penalty(changed, truth)` that returns the charge.
        method: One of `METHODS`. By default that of the problem file, or else `DEFAULT_METHOD`.
        threads: How many threads to use. It never changes a result. By default, one for each core.
        **settings: Any other key of a problem file, of its `[train]` table or of its `[predict]` tables: `capacity`,
            `graph`, `seed`, `passes`, `per_element` and so on. They override the file's. `None` leaves a key as it is.

    Attributes:
        settings_: The training settings, with those that the method chose.
        history_: A dictionary for each step or epoch of training.
        stop_reason_: Why training ended.
        seconds_: How long training took, once the data was read.
        n_features_in_: How many features `fit` was given.
    """

    settings_: dict[str, Any]
    history_: list[dict[str, Any]]
    stop_reason_: str
    seconds_: float
    n_features_in_: int
    _ridge: Model | None = None

    def __init__(
        self,
        problem: Problem,
        *,
        unknown: str | Sequence[str] | None = None,
        features: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
        correction: str | Callable[..., Any] | None = None,
        penalty: str | Mapping[str, float | str] | Callable[..., Any] | None = None,
        method: str | None = None,
        threads: int | None = None,
        **settings: Any,
    ) -> None:
        self.problem = problem
        self.unknown = unknown
        self.features = features
        self.correction = correction
        self.penalty = penalty
        self.method = method
        self.threads = threads
        self._settings = settings
        self._model: Model | None = None

    def fit(
        self, X: Any = "train", y: Any = None, *, valid: Any = None, init: "Estimator | FilePath | None" = None
    ) -> "Estimator":
        """Trains on `X`.

        Args:
            valid: Instances on which the method chooses its settings: like `X`, or a tuple `(X, y)`.
            init: The model to start from: a fitted estimator, or a model file.
        """
        call = Call(self._configured(), as_data(X), y, {})
        if call.part != "train":
            raise ValueError(f"training takes a problem file's train data, and not its {call.part} data")
        start = init._fitted() if isinstance(init, Estimator) else None if init is None else Model.read(init)
        self._model, self._ridge, account = call.native(valid).train(start)
        self.settings_, self.history_, self.stop_reason_, self.seconds_ = account
        self.n_features_in_ = call.feature_count()
        return self

    def predict(self, X: Any = "test") -> Any:
        """The predicted parameter, or a dictionary of them: instances × elements, or one for each row of a table."""
        if isinstance(X, Table) and _sklearn.in_cross_val_predict():
            raise ValueError(
                "cross_val_predict needs one result for each instance, and a Table's are by row; "
                "give it Arrays, or predict each fold of KFold().split(table) yourself"
            )
        call = self._call(X)
        predicted = call.native().predict(self._fitted())
        return only({name: call.shaped(rows, name) for name, rows in predicted.items()})

    def decide(self, X: Any = "test") -> Floats:
        """The optimal decisions for the predictions: instances × elements, or an amount for each row of a table.

        A program's are instances × `variables_`, with NaN for an instance that has no plan.
        """
        call = self._call(X)
        amounts = call.native().decide(self._fitted())
        return call.shaped(amounts) if call.variables is None else amounts.reshape(-1, len(call.variables))

    def decision_table(self, X: Any = "test", y: Any = None) -> dict[str, Any]:
        """The columns that the command `decide` writes, ready for `pandas.DataFrame`.

        A row has an element's predictions and decision. Where the true values are known, it also has the corrected
        decision, and an instance's first row has its penalty and regret. A program has a row for each variable.
        The keys have the types that a `Table` gave them, so that the result merges with its frame.
        """
        call = self._call(X, y)
        return with_own_keys(call.native().decision_table(self._fitted()), call.data)

    def evaluate(self, X: Any = "test", y: Any = None) -> dict[str, Any]:
        """What the command `evaluate` reports: `mean_regret`, `mean_objective`, `normalized_regret` and more."""
        return self._call(X, y).native().evaluate(self._fitted())

    def report(
        self, X: Any = "test", y: Any = None, *, against: Any = None, out: FilePath | None = None
    ) -> dict[str, Any]:
        """What the command `report` gives: `mean_saving`, `interval`, `importance` and more.

        Args:
            against: The column of today's forecast, a fitted estimator, a model file, or predictions as
                `score_predictions` takes them. By default it is ridge regression on the same training data.
            out: Where to write the page.
        """
        call = self._call(X, y)
        baseline: Any
        if isinstance(against, Estimator):
            baseline = "the other model", against._fitted()
        elif against is None and self._ridge is not None:
            baseline = "ridge regression", self._ridge
        elif against is None and not isinstance(call.data, str):
            raise ValueError("no ridge model was fitted on the way to this one; say what to compare with in `against`")
        elif against is None or (isinstance(against, str) and not os.path.isfile(against)):
            baseline = [] if against is None else [against]
        elif isinstance(against, list | tuple) and all(isinstance(heading, str) for heading in against):
            baseline = list(against)
        else:
            baseline = prediction_tables(call, against)
        return call.native().report(self._fitted(), baseline, out)

    def score(self, X: Any = "test", y: Any = None) -> float:
        """Minus the mean post-hoc regret, since scikit-learn takes higher for better."""
        return -float(self.evaluate(X, y)["mean_regret"])

    def landscape(self, coefficient: str, X: Any = "train", y: Any = None, *, at: ArrayLike = ()) -> Landscape:
        """The exact mean regret as one coefficient moves and the others stay.

        Args:
            coefficient: Such as "weight.x0", "weight.intercept" or, per element, "cost.3.x0".
            at: Values of the coefficient at which to give the mean regret too.
        """
        return landscape(self._call(X, y).native().landscape(self._fitted(), coefficient, increasing(at)), at)

    def check_exactness(self, X: Any = "train", y: Any = None) -> None:
        """Raises `RuntimeError` if the piecewise loss differs from plain evaluation at random points.

        It is meant for the tests of your own solver, correction or penalty.
        """
        self._call(X, y).native().check_exactness(self._fitted())

    @property
    def coef_(self) -> Any:
        """A coefficient for each feature or, per element, a weight matrix of elements × features."""
        return self._coefficients(lambda _, elements, matrix: matrix[:, :-1] if elements else matrix[0, :-1])

    @property
    def intercept_(self) -> Any:
        """The intercept or, per element, the bias of each element."""
        return self._coefficients(lambda _, elements, matrix: matrix[:, -1] if elements else float(matrix[0, -1]))

    @property
    def features_(self) -> Any:
        """The names of the features in `coef_`."""
        return self._coefficients(lambda features, _, __: features)

    @property
    def elements_(self) -> Any:
        """The names of the elements in `coef_`, or `None` if they share their coefficients."""
        return self._coefficients(lambda _, elements, __: elements)

    @property
    def made_of_(self) -> str | None:
        """What a model of `bl-stack` or `boosted` is made of, in a sentence. It is `None` for any other."""
        return self._fitted().made_of()

    @property
    def variables_(self) -> list[str] | None:
        """The names of a plan's variables, or `None` if a decision is an amount for each element."""
        if self._model is None:
            raise AttributeError("the estimator has no model yet")
        variables: list[str] | None = self._configured().definition(None).outline()["variables"]
        return variables

    def set_weights(self, weight: ArrayLike, bias: ArrayLike = 0.0) -> "Estimator":
        """Takes the linear model with this `coef_` and `intercept_`, in place of training.

        Its features are those of the settings, or else `x0`, `x1` and so on.
        """
        weights = np.asarray(weight, np.float64)
        if weights.ndim not in (1, 2) or np.shape(bias) not in ((), weights.shape[:-1]):
            raise ValueError(f"a weight of shape {weights.shape} does not go with a bias of shape {np.shape(bias)}")
        rows = np.atleast_2d(weights)
        matrix = np.column_stack([rows, np.broadcast_to(np.asarray(bias, np.float64), len(rows))])
        # Any instance of this shape tells what is predicted, and from what.
        call = Call(self._configured(), as_data(np.zeros((1, *rows.shape))), np.zeros((1, len(rows))), {})
        name, predict = next(iter(call.predict.items()))
        return self._adopt(call.native().linear_model(name, predict["features"], matrix, weights.ndim == 2))

    def save(self, path: FilePath) -> None:
        """Writes the model file that the command line reads."""
        self._fitted().write(path)

    def load(self, path: FilePath) -> "Estimator":
        """Takes the model in a model file, in place of training."""
        return self._adopt(Model.read(path))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {name: getattr(self, name) for name in _NAMED} | self._settings

    def set_params(self, **params: Any) -> "Estimator":
        """Changes or adds arguments of the constructor. They are checked when they are next used."""
        vars(self).update({name: params.pop(name) for name in _NAMED if name in params})
        self._settings = self._settings | params
        return self

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_settings", ()):
            return self._settings[name]
        # A property that failed comes here too, and raises its own error again.
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        # As in scikit-learn, a name with an underscore at either end is state, and any other is a parameter.
        is_state = name.startswith("_") or (name.endswith("_") and name != "lambda_")
        if is_state or name in _NAMED or not hasattr(self, "_settings") or hasattr(type(self), name):
            super().__setattr__(name, value)
        else:
            self._settings = self._settings | {name: value}

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def __sklearn_tags__(self) -> Any:
        return _sklearn.tags()

    def set_fit_request(self, *, valid: bool | str | None = None, init: bool | str | None = None) -> "Estimator":
        """Says whether scikit-learn's metadata routing passes `valid` and `init` on to `fit`, or under what name."""
        self._metadata_request = _sklearn.metadata_request(type(self).__name__, {"valid": valid, "init": init})
        return self

    def get_metadata_routing(self) -> Any:
        """What `set_fit_request` has said."""
        return copy.deepcopy(vars(self).get("_metadata_request")) or _sklearn.metadata_request(type(self).__name__, {})

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name, value in self.get_params().items() if value is not None]
        return f"Estimator({', '.join(given)})"

    def _configured(self) -> Settings:
        settings = self.get_params()
        return Settings(settings.pop("problem"), settings)

    def _fitted(self) -> Model:
        if self._model is None:
            raise _sklearn.not_fitted("the estimator has no model yet; call fit, load or set_weights")
        return self._model

    def _adopt(self, model: Model) -> "Estimator":
        self._model, self._ridge = model, None
        for name in ("settings_", "history_", "stop_reason_", "seconds_", "n_features_in_"):
            vars(self).pop(name, None)
        return self

    def _call(self, X: Any, y: Any = None) -> Call:
        model = self._fitted().parameters()
        return Call(self._configured(), as_data(X), y, model)

    def _coefficients(self, pick: Callable[[list[str], list[str] | None, Floats], Any]) -> Any:
        model = self._fitted()
        try:
            return only({name: pick(*model.coefficients(name)) for name in model.parameters()})
        except ValueError as error:
            # Tools such as scikit-learn ask with `hasattr` whether a model is linear.
            raise AttributeError(error) from None
