"""A PyTorch loss that trains a network on the regret of its decisions."""

from collections.abc import Mapping
from typing import Any

import torch

from ._dataset import Dataset

__all__ = ["RegretLoss"]


class RegretLoss(torch.nn.Module):
    """The mean post-hoc regret of a batch. Its gradient is that of `Dataset.gradient`.

    Args:
        dataset: The training instances.
        loss: What the gradient is of: "smoothed", "spo" or any other of `Dataset.gradient`.
        **settings: That loss's own.
    """

    def __init__(self, dataset: Dataset, loss: str = "smoothed", **settings: Any) -> None:
        super().__init__()
        self.dataset, self.loss, self.settings = dataset, loss, settings

    def forward(self, predictions: torch.Tensor | Mapping[str, torch.Tensor], instances: Any = None) -> torch.Tensor:
        """The loss of `predictions`, which are for these `instances` of the data set, or else for all."""
        index = instances.cpu().numpy() if isinstance(instances, torch.Tensor) else instances
        batch = self.dataset if index is None else self.dataset[index]
        named = predictions if isinstance(predictions, Mapping) else {"": predictions}
        arrays = {name: one.detach().to("cpu", torch.float64).numpy() for name, one in named.items()}
        given = arrays.get("", arrays)
        slopes = []
        if torch.is_grad_enabled():
            gradient = batch.gradient(given, self.loss, **self.settings)
            slopes = [(gradient[name] if name else gradient) / len(batch) for name in named]
        value: torch.Tensor = _Regret.apply(batch.regret(given).mean(), slopes, *named.values())
        return value


class _Regret(torch.autograd.Function):
    """A value whose slopes in some tensors are known already."""

    @staticmethod
    def forward(ctx: Any, value: float, slopes: list[Any], *tensors: torch.Tensor) -> torch.Tensor:
        ctx.slopes = [torch.from_numpy(own).to(like) for own, like in zip(slopes, tensors, strict=False)]
        return tensors[0].new_full((), value)

    @staticmethod
    def backward(ctx: Any, *outer: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        return None, None, *(outer[0] * own for own in ctx.slopes)
