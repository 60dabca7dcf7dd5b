"""The networks' accuracy on public data, beside PyTorch, NumPy and pyRiemann."""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import retrieval
from numpy.typing import NDArray
from splits import KTH_TEST_SCALES, Labelled, classes, market_part, pasted_objects, split, ssvep

BUILD = Path(os.environ["RIEMOPT_BUILD"])
SHORT = 4  # epochs, for the studies with many runs
PAPER = "conv:{},rbf,transform:{},relu,triangle,power,l2"
POOLINGS = [
    [],
    ["--layers", "average,l2"],
    ["--layers", "covariance,sqrt,triangle"],
    ["--layers", "paper"],
]
SUM_POOLING = ["--channels", "0", "--layers", "average,l2"]
DOCS = Path(__file__).parents[2] / "docs"
ABLATIONS = [
    "conv,rbf,flatten",
    "conv,rbf,transform,relu,flatten",
    "conv,rbf,transform,relu,triangle",
    "conv,rbf,triangle,power,l2",
    "rbf,transform,relu,triangle,power,l2",
]
PEERS_RIDGE = 1e-9  # of the mean trace, as pyRiemann refuses the matrices of dead maps
SIZES = [(512, 256), (512, 128), (256, 256), (256, 128), (128, 128)]


def run(*arguments: object) -> dict[str, str]:
    """The first two columns of what a command prints."""
    command = [str(BUILD / "riemopt-spdnet"), *map(str, arguments)]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {row[0]: row[1] for row in (line.split("\t") for line in text.splitlines()) if row[1:]}


def report(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def run_recipe(page: str, *arguments: object) -> str:
    """Runs the Python recipe of a page of the manual, and gives what it prints."""
    code = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[0]
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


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
        for name in ("flowers17", "dtd10", "kth_tips"):
            for options in POOLINGS if name == "flowers17" else POOLINGS[:1]:
                report(name, *options, self.accuracy(name, *options))

    def paper(self) -> None:
        vgg = ["--backbone", self.weights / "vgg16.safetensors", "--size", 144, "--validation", 0.1]
        for layers in ("average,l2", "paper"):
            for epochs in (0, 4):
                options = ["--layers", layers, "--fine-tune", epochs]
                report("flowers17", *options, self.accuracy("flowers17", *vgg, *options))

    def dinov2(self) -> None:
        sets = []
        for folder in split(self.data, "flowers17", self.work):
            maps, labels = (self.work / f"dinov2-{folder.name}.{end}" for end in ("npy", "csv"))
            labels.write_text(run_recipe("spdnet.md", folder, maps))
            sets.append(["--features", maps, "--labels", labels])
        for options in POOLINGS[:2]:
            run("train", *sets[0], "--out", self.model, *options)
            report("DINOv2", *options, run("evaluate", "--model", self.model, *sets[1])["accuracy"])

    def pytorch(self) -> None:
        import network
        import torch

        for name in ("dtd10", "kth_tips"):
            ours = self.accuracy(name, "--layers", "paper", "--validation", 0, "--epochs", SHORT)
            folders = split(self.data, name, self.work)
            untrained = ["--layers", "paper", "--validation", 0, "--epochs", 0, "--out", self.model]
            run("train", "--images", folders[0], *self.backbone, *untrained)
            training, test = (torch.from_numpy(self.maps(f)).float() for f in folders)
            known, truth = map(classes, folders)
            w = network.train(self.model, training, torch.from_numpy(known), SHORT)
            report(name, ours, "PyTorch", np.mean(network.classify(w, training, test) == truth))

    def study(self, lists: list[str]) -> None:
        for layers in lists:
            options = ["--layers", layers, "--validation", 0, "--epochs", SHORT]
            report("dtd10", layers, self.accuracy("dtd10", *options))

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

    def search(self) -> None:
        from safetensors.numpy import load_file

        self.search_scores(*SUM_POOLING)
        self.search_scores()
        folder = self.data / "ukbench1000"
        theirs = retrieval.descriptors(self.maps(folder / "images", "--size", 448))
        ours = load_file(self.model)["descriptors"].astype(float)
        gap = np.abs(retrieval.distances(ours) - retrieval.distances(theirs)).max()
        score = retrieval.recall_of_four(theirs, np.load(folder / "labels.npy"))
        report("NumPy", score, f"distances differ by at most {gap:.1e}")

    def people(self) -> None:
        part, layer = market_part(self.data, self.work), self.work / "layer.npy"
        backbone = [*self.backbone, "--size", "128x256"]
        learning = ["--images", part / "bounding_box_train", *backbone, "--out", layer]
        subprocess.run([BUILD / "riemopt-siamese", *map(str, learning)], check=True)
        for options in ([], SUM_POOLING, ["--metric", str(layer)]):
            gallery = ["--images", part / "bounding_box_test", *backbone]
            run("index", *gallery, "--out", self.model, *options)
            for rule in ([], ["--any-camera"]):
                queries = ["--images", part / "query", *self.cache, *rule]
                report(*options, *rule, run("evaluate", "--index", self.model, *queries))

    def find_objects(self, pasted: tuple[Path, Path, Path], *options: object) -> None:
        folder, boxes, alone = pasted
        run("index", "--images", folder, *self.backbone, "--out", self.model, *options)
        evaluate = ["evaluate", "--index", self.model, *self.cache, "--images"]
        scores = run(*evaluate, alone), run(*evaluate, folder, "--boxes", boxes)
        report(folder.name, *options, *(score["mAP"] for score in scores))

    def instances(self) -> None:
        pasted = folder, boxes, _ = pasted_objects(self.data, self.work, ring="066")
        found = self.work / "edge-boxes.csv"
        found.write_text(run_recipe("spdnet-search.md", *sorted(folder.glob("*/*"))))
        self.find_objects(pasted)
        self.find_objects(pasted, *SUM_POOLING)
        for regions in (["--proposals", boxes], ["--regions", 3], ["--proposals", found]):
            self.find_objects(pasted, *regions, "--cut-maps")
            self.find_objects(pasted, *regions)
        near = pasted_objects(self.data, self.work, ring="090")
        self.find_objects(near, "--proposals", near[1], "--cut-maps")
        self.find_objects(near, "--proposals", near[1])

    def cross(self, name: str, parts: list[Labelled], seeds: int, recentred: bool = False) -> None:
        """Trains on each part of a set of covariances, and tests on the other."""
        from pyriemann.classification import MDM
        from pyriemann.tangentspace import TangentSpace
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.pipeline import make_pipeline

        sets, definite = [], []
        for number, (x, y) in enumerate(parts):
            files = [self.work / f"part{number}-{what}.npy" for what in ("x", "y", "group")]
            for path, values in zip(files, (x, y, 0 * y), strict=True):
                np.save(path, values)
            sets.append(["--matrices", files[0], "--labels", files[1]])
            sets[-1] += ["--groups", files[2]] if recentred else []
            definite.append((x + PEERS_RIDGE * np.trace(x.mean(0)) * np.eye(x.shape[1]), y))
        scores: dict[str, list[float]] = {"riemopt": [], "LDA": [], "MDM": []}
        for a, b in ((0, 1), (1, 0)):
            for seed in range(1, seeds + 1):
                run("train", *sets[a], "--out", self.model, "--seed", seed)
                answer = run("evaluate", "--model", self.model, *sets[b])
                scores["riemopt"].append(float(answer["accuracy"]))
            lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
            peers = {"LDA": make_pipeline(TangentSpace(tsupdate=recentred), lda), "MDM": MDM()}
            for peer in ("LDA",) if recentred else peers:
                scores[peer].append(peers[peer].fit(*definite[a]).score(*definite[b]))
        report(name, f"{recentred=}", *(f"{k} {np.mean(v):.4f}" for k, v in scores.items() if v))

    def halves(self, name: str, file: str, second: NDArray[np.bool_]) -> list[Labelled]:
        x, y = (np.load(self.data / name / f) for f in (file, "labels.npy"))
        return [(x[second == side], y[second == side]) for side in (False, True)]

    def map_covariances(self, folder: Path) -> Labelled:
        maps = self.maps(folder, "--stage", 2, "--size", 96)[:, :40]
        return np.stack([np.cov(m) for m in maps]), classes(folder)

    def covariances(self) -> None:
        days = self.halves("eeg_motor_imagery", "cov.npy", np.arange(576) >= 288)
        self.cross("eeg_motor_imagery", days, 10)
        self.cross("eeg_motor_imagery", days, 10, recentred=True)
        subjects = sorted((self.data / "ssvep_exoskeleton").glob("subject*"))
        self.cross("ssvep_exoskeleton", [ssvep(subjects[:7]), ssvep(subjects[7:])], 3)
        scales = re.findall(r"scale_(\d)", (self.data / "kth_tips" / "files.txt").read_text())
        tested = np.isin(list(map(int, scales)), KTH_TEST_SCALES)
        self.cross("kth_tips", self.halves("kth_tips", "cov5.npy", tested), 3)
        for name in ("flowers17", "dtd10"):
            self.cross(name, list(map(self.map_covariances, split(self.data, name, self.work))), 3)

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
            "paper": self.paper,
            "dinov2": self.dinov2,
            "pytorch": self.pytorch,
            "ablation": lambda: self.study(ABLATIONS),
            "dimensions": lambda: self.study([PAPER.format(*sizes) for sizes in SIZES]),
            "search": self.search,
            "people": self.people,
            "instances": self.instances,
            "covariances": self.covariances,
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
