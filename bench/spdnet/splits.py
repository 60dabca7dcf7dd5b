"""Training and test folders of the public image sets, mostly as links to their files."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Labelled = tuple[NDArray[np.float64], NDArray[np.intp]]
KTH_TEST_SCALES = (2, 5, 8)


def split(data: Path, name: str, work: Path) -> tuple[Path, Path]:
    """DTD's first split; KTH-TIPS with three of its nine scales left out of training."""
    if (data / name / "train").is_dir():
        return data / name / "train", data / name / "test"
    files = (data / name / "files.txt").read_text().split()
    if name == "dtd10":
        is_test = list(np.load(data / name / "is_test.npy")[0])
    else:
        is_test = [int(re.findall(r"scale_(\d)", file)[0]) in KTH_TEST_SCALES for file in files]
    folders = work / name / "train", work / name / "test"
    for file, test in zip(files, is_test, strict=True):
        link = folders[int(test)] / Path(file).relative_to("images")
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.is_symlink():
            link.symlink_to((data / name / file).resolve())
    return folders


def classes(folder: Path) -> NDArray[np.intp]:
    return np.unique([p.parent.name for p in sorted(folder.glob("*/*"))], return_inverse=True)[1]


def ssvep(subjects: list[Path]) -> Labelled:
    """Covariances of 8 channels at each of the three flicker rates, 2 to 5 seconds into a trial."""
    import mne
    from scipy.signal import butter, sosfiltfilt

    rate, matrices, labels = 256, [], []
    bands = [butter(4, [f - 0.5, f + 0.5], "band", fs=rate, output="sos") for f in (13, 17, 21)]
    for file in sorted(f for subject in subjects for f in subject.glob("*_raw.fif")):
        channels = mne.io.read_raw_fif(file, verbose="error").get_data()[:8]
        signals = np.vstack([sosfiltfilt(band, channels) for band in bands])
        for start, _, label in mne.read_events(file.with_name(file.name.replace("_raw", "-eve"))):
            matrices.append(np.cov(signals[:, start + 2 * rate : start + 5 * rate]))
            labels.append(label)
    return np.stack(matrices), np.array(labels)


def market_part(data: Path, work: Path) -> Path:
    """Market-1501's first 40 test people, with 100 junk boxes and 100 distractors, and its first 60
    training people."""
    whole, part = data / "market1501", work / "market1501"
    for folder, people in (("query", 40), ("bounding_box_test", 42), ("bounding_box_train", 60)):
        groups: dict[str, list[Path]] = {}
        for file in sorted((whole / folder).glob("*.jpg")):
            groups.setdefault(file.name.split("_")[0], []).append(file)
        (part / folder).mkdir(parents=True, exist_ok=True)
        for files in list(groups.values())[:people]:
            for file in files[:100]:
                link = part / folder / file.name
                if not link.is_symlink():
                    link.symlink_to(file.resolve())
    return part


def cut_out(view: Path) -> tuple[Image.Image, Image.Image]:
    """A picture of ETH-80 and its mask, both cropped to the object."""
    mask = Image.open(view.parent / "maps" / f"{view.stem}-map.png").convert("L")
    return Image.open(view).crop(mask.getbbox()), mask.crop(mask.getbbox())


def pasted_objects(data: Path, work: Path, ring: str) -> tuple[Path, Path, Path]:
    """Four views of each of 20 objects of ETH-80, each at a quarter to a half of the side of a
    texture. Gives their folder, the table of their true boxes, and a folder with a fifth view of
    each object alone. The views are 36 to 126 degrees apart on the ring of cameras 066, and 22 to
    68 on the ring 090."""
    side, random = 448, np.random.default_rng(0)
    folder, table, alone = work / f"pasted-{ring}", work / f"{ring}.csv", work / "alone"
    textures = sorted((data / "dtd10").glob("images/*/*.jpg"))
    objects = [data / "eth80" / str(kind) / str(n) for n in (1, 2, 3) for kind in range(1, 9)][:20]
    lines = ["image,x,y,width,height"]
    for number, source in enumerate(objects):
        (folder / str(number)).mkdir(parents=True, exist_ok=True)
        (alone / str(number)).mkdir(parents=True, exist_ok=True)
        cut_out(next(source.glob("*-068-090.png")))[0].save(alone / str(number) / "query.png")
        for view in sorted(source.glob(f"*-{ring}-*.png"))[:4]:
            thing, mask = cut_out(view)
            scale = random.uniform(side / 4, side / 2) / max(mask.size)
            size = round(scale * mask.width), round(scale * mask.height)
            x, y = (int(random.integers(side - length)) for length in size)
            scene = Image.open(textures[random.integers(len(textures))]).resize((side, side))
            scene.paste(thing.resize(size), (x, y), mask.resize(size))
            scene.save(folder / str(number) / view.name, compress_level=1)
            lines.append(f"{view.name},{x},{y},{size[0]},{size[1]}")
    table.write_text("\n".join(lines) + "\n")
    return folder, table, alone
