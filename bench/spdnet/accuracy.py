"""The networks' accuracy on public data, beside PyTorch, NumPy and pyRiemann."""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import retrieval
from splits import split

BUILD = Path(os.environ["RIEMOPT_BUILD"])
SHORT = 4  # epochs, for the studies with many runs
PAPER = "conv:{},rbf,transform:{},relu,triangle,power,l2"
POOLINGS = ["average,l2", "bilinear,triangle,power,l2", PAPER.format(512, 512)]
ABLATIONS = [
    "conv,rbf,flatten",
    "conv,rbf,transform,relu,flatten",
    "conv,rbf,transform,relu,triangle",
    "conv,rbf,triangle,power,l2",
    "rbf,transform,relu,triangle,power,l2",
]
SIZES = [(512, 256), (512, 128), (256, 256), (256, 128), (128, 128)]


def run(*arguments: object) -> dict[str, str]:
    """The first two columns of what a command prints."""
    command = [str(BUILD / "riemopt-spdnet"), *map(str, arguments)]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {row[0]: row[1] for row in (line.split("\t") for line in text.splitlines()) if row[1:]}


def report(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class Experiments:
    def __init__(self, flags: argparse.Namespace) -> None:
        self.data: Path = flags.data
        self.weights: Path = flags.weights
        self.work: Path = flags.work
        self.work.mkdir(exist_ok=True)
        self.cache = ["--cache", self.work / "cache"]
        self.backbone = ["--backbone", self.weights / "resnet18.safetensors", *self.cache]
        self.model = self.work / f"{os.getpid()}.safetensors"

    def accuracy(self, name: str, *options: object) -> str:
        training, test = split(self.data, name, self.work)
        run("train", "--images", training, *self.backbone, "--out", self.model, *options)
        return run("evaluate", "--model", self.model, "--images", test, *self.cache)["accuracy"]

    def maps(self, folder: Path, *options: object) -> retrieval.Array:
        file = self.model.with_suffix(".npy")
        run("features", "--images", folder, "--out", file, *self.backbone, *options)
        maps: retrieval.Array = np.load(file)
        file.unlink()
        return maps.reshape(*maps.shape[:2], -1)

    def poolings(self) -> None:
        for name in ("kth_tips", "dtd10"):
            for layers in POOLINGS:
                report(name, layers, self.accuracy(name, "--layers", layers))

    def pytorch(self) -> None:
        import network
        import torch

        for name in ("dtd10", "kth_tips"):
            ours = self.accuracy(name, "--validation", 0, "--epochs", SHORT)
            folders = split(self.data, name, self.work)
            untrained = ["--validation", 0, "--epochs", 0, "--out", self.model]
            run("train", "--images", folders[0], *self.backbone, *untrained)
            training, test = (torch.from_numpy(self.maps(f)).float() for f in folders)
            known, truth = (
                np.unique([p.parent.name for p in sorted(f.glob("*/*"))], return_inverse=True)[1]
                for f in folders
            )
            w = network.train(self.model, training, torch.from_numpy(known), SHORT)
            report(name, ours, "PyTorch", np.mean(network.classify(w, training, test) == truth))

    def study(self, lists: list[str]) -> None:
        for layers in lists:
            options = ["--layers", layers, "--validation", 0, "--epochs", SHORT]
            report("dtd10", layers, self.accuracy("dtd10", *options))

    def fine_tuning(self) -> None:
        options = ["--validation", 0, "--epochs", SHORT, "--fine-tune", 1]
        report("dtd10", *options, self.accuracy("dtd10", *options))

    def backbones(self) -> None:
        import network
        import torch

        folder = self.work / "one"
        folder.mkdir(exist_ok=True)
        image = folder / "image.jpg"
        image.write_bytes(min((self.data / "dtd10").glob("images/*/*.jpg")).read_bytes())
        for name in ("resnet18", "resnet50", "vgg16"):
            weights = self.weights / f"{name}.safetensors"
            ours = self.maps(folder, "--backbone", weights).ravel()
            with torch.no_grad():
                theirs = network.backbone(name, weights)(network.pixels(image, 224)[None]).ravel()
            report(name, f"{np.linalg.norm(ours - theirs.numpy()) / float(theirs.norm()):.1e}")

    def search_scores(self, *options: object) -> None:
        folder = self.data / "ukbench1000"
        collection = ["--images", folder / "images", "--labels", folder / "labels.npy"]
        run("index", *collection, *self.backbone, "--out", self.model, *options)
        report("ukbench1000", *options, run("evaluate", "--index", self.model))

    def numpy(self) -> None:
        from safetensors.numpy import load_file

        self.search_scores()
        folder = self.data / "ukbench1000"
        theirs = retrieval.descriptors(self.maps(folder / "images", "--size", 448))
        ours = load_file(self.model)["descriptors"].astype(float)
        gap = np.abs(retrieval.distances(ours) - retrieval.distances(theirs)).max()
        score = retrieval.recall_of_four(theirs, np.load(folder / "labels.npy"))
        report("NumPy", score, f"distances differ by at most {gap:.1e}")

    def search(self) -> None:
        self.search_scores("--channels", 0, "--layers", "average,l2")
        for dimensions in (128, 512, 1024):
            self.search_scores("--dimensions", dimensions)

    def eeg(self) -> None:
        from pyriemann.classification import MDM

        folder = self.data / "eeg_motor_imagery"
        matrices, labels = (np.split(np.load(folder / f"{n}.npy"), 2) for n in ("cov", "labels"))
        sets = []
        for part in range(2):
            files = self.work / f"eeg{part}.npy", self.work / f"eeg{part}-labels.npy"
            np.save(files[0], matrices[part])
            np.save(files[1], labels[part])
            sets.append(["--matrices", files[0], "--labels", files[1]])
        report("MDM", MDM().fit(matrices[0], labels[0]).score(matrices[1], labels[1]))
        for layers in ("transform", "transform:16,rectify,transform:12"):
            for seed in (1, 2, 3):
                options = ["--layers", f"whiten,{layers},logm,triangle", "--seed", seed]
                run("train", *sets[0], "--out", self.model, *options)
                report(*options, run("evaluate", "--model", self.model, *sets[1])["accuracy"])

    def siamese(self) -> None:
        faces = self.data / "yaleb"
        for name, samples in {
            "dtd10": ["--images", self.data / "dtd10" / "images", *self.backbone],
            "yaleb": ["--features", faces / "images.npy", "--labels", faces / "labels.npy"],
        }.items():
            command = [str(BUILD / "riemopt-siamese"), *map(str, samples)]
            report(name)
            subprocess.run([*command, "--plot", str(self.work / f"{name}.png")], check=True)

    def parts(self) -> dict[str, Callable[[], None]]:
        return {
            "backbones": self.backbones,
            "poolings": self.poolings,
            "pytorch": self.pytorch,
            "tuning": self.fine_tuning,
            "ablation": lambda: self.study(ABLATIONS),
            "dimensions": lambda: self.study([PAPER.format(*sizes) for sizes in SIZES]),
            "numpy": self.numpy,
            "search": self.search,
            "eeg": self.eeg,
            "siamese": self.siamese,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--weights", type=Path, required=True, help="has resnet18.safetensors, ...")
    parser.add_argument("--work", type=Path, default=Path("spdnet-work"), help="for the features")
    parser.add_argument("--only", default="", metavar="TEXT", help="only parts with this text")
    flags = parser.parse_args()
    experiments = Experiments(flags)
    for name, part in experiments.parts().items():
        if flags.only in name:
            print(f"\n## {name}\n", flush=True)
            part()
    experiments.model.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
