"""The default network and its training in PyTorch: the peer for speed and for accuracy."""

import math
from pathlib import Path

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor

Weights = dict[str, Tensor]
STIEFEL = "layers.2.weight"
TRAINED = ["layers.0.weight", "layers.0.bias", STIEFEL] + [
    f"classifier.{name}" for name in ("weight", "bias", "scale")
]


def backbone(name: str, weights: Path) -> torch.nn.Module:
    """timm's network without its classifier, and for VGG without its last pooling."""
    whole = timm.create_model(name).eval()
    whole.load_state_dict(load_file(weights))
    children = dict(whole.named_children())
    parts = list(children["features"].children() if "vgg" in name else whole.children())
    return torch.nn.Sequential(*(parts[:-1] if "vgg" in name else parts[:-2])).eval()


def pixels(path: Path, size: int) -> Tensor:
    image = Image.open(path).convert("RGB").resize((size, size), Image.Resampling.LANCZOS)
    scaled = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return torch.from_numpy(scaled).float().permute(2, 0, 1)


def vectors(w: Weights, maps: Tensor) -> Tensor:
    """conv,rbf,transform,relu,triangle,power,l2"""
    m = torch.relu(w["layers.0.weight"] @ maps + w["layers.0.bias"][:, None])
    m = m - m.mean(1, keepdim=True)
    squares, count = (m * m).sum(2), m.shape[1]
    d2 = torch.baddbmm(squares[:, :, None] + squares[:, None, :], m, m.mT, alpha=-2)
    d2.diagonal(dim1=1, dim2=2).zero_()
    d2 = d2.clamp_min(1e-6)
    sigma = (d2.sqrt().sum((1, 2), keepdim=True) - 1e-3 * count) / (count * (count - 1))
    y = w[STIEFEL].T @ (torch.exp(d2 * (-0.5 / sigma**2)) @ w[STIEFEL])
    rows, columns = torch.triu_indices(y.shape[1], y.shape[1])
    v = y.flatten(1).index_select(1, rows * y.shape[1] + columns)
    v = torch.relu(v) * torch.where(rows == columns, 1.0, math.sqrt(2))
    return torch.nn.functional.normalize(v * (v * v + 1e-6).sqrt().rsqrt())


def scores(w: Weights, maps: Tensor) -> Tensor:
    return vectors(w, maps) @ w["classifier.weight"].T


def logits(w: Weights, batch: Tensor, population: Tensor) -> Tensor:
    deviation = (population.var(0, correction=0) + w["classifier.epsilon"]).sqrt()
    return (batch - population.mean(0)) / deviation * w["classifier.scale"] + w["classifier.bias"]


def backward(w: Weights, maps: Tensor, labels: Tensor) -> dict[str, Tensor]:
    batch = scores(w, maps)
    loss = torch.nn.functional.cross_entropy(logits(w, batch, batch), labels)
    gradients = torch.autograd.grad(loss, [w[name] for name in TRAINED])
    return dict(zip(TRAINED, gradients, strict=True))


def retract(x: Tensor, step: Tensor) -> Tensor:
    """QR after the tangent part of the step."""
    inner = x.T @ step
    q, r = torch.linalg.qr(x + step - x @ (inner + inner.T) / 2)
    return torch.mul(q, r.diagonal().sign())


class Nesterov:
    """rNAG with momentum 0.9 on W, and PyTorch's own on the other weights."""

    def __init__(self, w: Weights, rate: float, layer_rate: float) -> None:
        self.w, self.layer_rate = w, layer_rate
        self.previous = w[STIEFEL].detach().clone()
        groups = [
            {
                "params": [w[name]],
                "lr": layer_rate if name.startswith("layers") else rate,
                "weight_decay": 5e-4 if w[name].dim() > 1 else 0,
            }
            for name in TRAINED
            if name != STIEFEL
        ]
        self.free = torch.optim.SGD(groups, momentum=0.9, nesterov=True, fused=True)

    def step(self, gradients: dict[str, Tensor]) -> None:
        for name, gradient in gradients.items():
            self.w[name].grad = gradient.contiguous()
        self.free.step()
        with torch.no_grad():
            point = retract(self.w[STIEFEL], -self.layer_rate * gradients[STIEFEL])
            self.w[STIEFEL].copy_(retract(point, 0.9 * (point - self.previous)))
            self.previous = point


def shuffled(items: list[int], seed: int) -> list[int]:
    """The order that GSL's shuffle gives with a Mersenne twister."""
    stream, items = np.random.RandomState(seed), list(items)
    for i in range(len(items) - 1, 0, -1):
        j = i + 1
        while j > i:
            j = int(stream.randint(2**32, dtype=np.uint32)) // (0xFFFFFFFF // (i + 1))
        items[i], items[j] = items[j], items[i]
    return items


def train(start: Path, maps: Tensor, labels: Tensor, epochs: int) -> Weights:
    """From an untrained model, with the batches of `train --validation 0`."""
    w: Weights = load_file(start)
    for name in TRAINED:
        w[name].requires_grad_()
    optimizer, count = Nesterov(w, 0.1, 0.001), len(labels)
    steps = math.ceil(count / 32)
    for epoch in range(1, epochs + 1):
        order = shuffled(shuffled(list(range(count)), 1), 1 + 65537 * epoch)
        for step in range(steps):
            chosen = order[step * count // steps : (step + 1) * count // steps]
            optimizer.step(backward(w, maps[chosen], labels[chosen]))
    return w


def classify(w: Weights, training: Tensor, test: Tensor) -> NDArray[np.int64]:
    with torch.no_grad():
        known, new = (
            torch.cat([scores(w, batch) for batch in torch.split(maps, 8)])
            for maps in (training, test)
        )
        return np.asarray(logits(w, new, known).argmax(1))
