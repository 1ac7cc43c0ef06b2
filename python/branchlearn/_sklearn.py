"""What scikit-learn asks of an estimator, without importing it unless the caller has."""

import functools
import inspect
import sys
from typing import Any


class NotFittedError(ValueError, AttributeError):
    """The estimator has no model yet. Where scikit-learn is in use, this is its `NotFittedError` too."""

    def __reduce__(self) -> tuple[Any, ...]:
        return not_fitted, self.args


def not_fitted(message: str) -> NotFittedError:
    theirs = sys.modules.get("sklearn.exceptions")
    return (_both(theirs.NotFittedError) if theirs else NotFittedError)(message)


@functools.cache
def _both(theirs: type) -> type[NotFittedError]:
    return type("NotFittedError", (NotFittedError, theirs), {})


def tags() -> Any:
    from sklearn.utils import InputTags, Tags, TargetTags

    return Tags(None, TargetTags(required=False, multi_output=True), input_tags=InputTags(three_d_array=True))


def metadata_request(owner: str, requests: dict[str, Any]) -> Any:
    """The arguments of `fit` that a pipeline or a search may pass on, and whether it is to."""
    from sklearn.utils.metadata_routing import MetadataRequest

    request = MetadataRequest(owner=owner)
    for name in ("valid", "init"):
        request.fit.add_request(param=name, alias=requests.get(name))
    # A pipeline always names this one, if only as None.
    request.score.add_request(param="sample_weight", alias=None)
    return request


def in_cross_val_predict() -> bool:
    """Whether that function of scikit-learn is the caller. It would take one row for each instance, without a word."""
    frame = inspect.currentframe()
    while frame and not (frame.f_code.co_name == "_fit_and_predict" and "sklearn" in frame.f_globals["__name__"]):
        frame = frame.f_back
    return frame is not None
