"""The network's head and backbones beside PyTorch, once their answers agree."""

import ctypes
import os
import tempfile
from pathlib import Path

import network
import timm
import torch
from harness import Table, parse_flags
from library import lib
from safetensors.torch import save_file
from torch import Tensor
from torch.fx.experimental.optimization import fuse

BATCH, CHANNELS, LOCATIONS, CLASSES = 32, 512, 49, 47
bridge = ctypes.CDLL(f"{os.environ['RIEMOPT_BUILD']}/bench/spdnet/.libs/bridge.so")


def call(name: str, *arguments: Tensor | str | float) -> None:
    def convert(value: Tensor | str | float) -> object:
        if isinstance(value, Tensor):
            return ctypes.c_void_p(value.data_ptr())
        if isinstance(value, str):
            return value.encode()
        return ctypes.c_size_t(value) if isinstance(value, int) else ctypes.c_double(value)

    status = getattr(bridge, name)(*map(convert, arguments))
    if status and name.startswith(("start", "run", "update")):
        raise RuntimeError(lib.ro_last_error().decode())


def verify(what: str, ours: Tensor, theirs: Tensor, tolerance: float) -> None:
    error = float((ours - theirs).norm() / theirs.norm())
    if not error < tolerance:
        raise RuntimeError(f"{what} differs from PyTorch's by {error:.1e}")


def head_rows(table: Table, size: int) -> None:
    maps, labels = torch.randn(BATCH, CHANNELS, LOCATIONS).relu(), torch.randint(CLASSES, (BATCH,))
    w = {
        "layers.0.weight": torch.randn(CHANNELS, CHANNELS) / 16,
        "layers.0.bias": torch.zeros(CHANNELS),
        network.STIEFEL: torch.linalg.qr(torch.randn(CHANNELS, size))[0].contiguous(),
        "classifier.weight": torch.randn(CLASSES, size * (size + 1) // 2) / 100,
        "classifier.bias": torch.zeros(CLASSES),
        "classifier.scale": torch.ones(CLASSES),
        "classifier.epsilon": torch.tensor([0.01]),
    }
    layers = f"conv,rbf,transform:{size},relu,triangle,power,l2"
    call("start_head", layers, BATCH, CHANNELS, LOCATIONS, CLASSES, maps)
    for name, values in w.items():
        call("set_values", name, values.requires_grad_(name in network.TRAINED))
    call("run_head", labels)
    for name, theirs in network.backward(w, maps, labels).items():
        call("add_gradient", name, ours := torch.zeros(theirs.shape))
        verify(f"the gradient of {name}", ours, theirs, 0.02)  # ReLUs flip with the rounding
    table.row(
        f"head, C′ = {size}, forward and back",
        lambda: call("run_head", labels),
        {"PyTorch": lambda: network.backward(w, maps, labels)},
        2,
    )
    optimizer = network.Nesterov(w, 1e-4, 1e-4)

    def step() -> None:
        call("run_head", labels)
        call("update_head", 1e-4)

    step()
    table.row(
        f"head, C′ = {size}, with the rNAG update",
        step,
        {"PyTorch": lambda: optimizer.step(network.backward(w, maps, labels))},
        2,
    )


def backbone_row(table: Table, name: str, count: int) -> None:
    """Random weights take as long as trained ones, and need no download."""
    with tempfile.NamedTemporaryFile() as file:
        save_file(timm.create_model(name).state_dict(), file.name)
        plain = network.backbone(name, Path(file.name))
        call("start_backbone", file.name, 224)
    fused = fuse(plain)
    for weight in fused.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    pixels = torch.randn(count, 3, 224, 224)
    packed = pixels.contiguous(memory_format=torch.channels_last)
    with torch.inference_mode():
        theirs = fused(packed)
        call("run_backbone", count, pixels, ours := torch.zeros(theirs.shape))
        verify(name, ours, theirs, 1e-4)
        table.row(
            f"{name} features, {count} images",
            lambda: call("run_backbone", count, pixels, ours),
            {"PyTorch": lambda: fused(packed)},
            1,
        )


def main() -> None:
    torch.manual_seed(1)
    table = Table("The SPD aggregation network", parse_flags(__doc__))
    for size in (512, 128):
        if table.wants(f"head, C′ = {size}", large=size > 128):
            head_rows(table, size)
    for name, count in (("resnet18", 8), ("resnet50", 8), ("vgg16", 2)):
        if table.wants(f"{name} features", large=name != "resnet18"):
            backbone_row(table, name, count)


if __name__ == "__main__":
    main()
