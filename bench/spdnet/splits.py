"""Training and test folders of the public image sets, as links to their files."""

import re
from pathlib import Path

import numpy as np

KTH_TEST_SCALES = (2, 5, 8)


def split(data: Path, name: str, work: Path) -> tuple[Path, Path]:
    """DTD's first split; KTH-TIPS with three of its nine scales left out of training."""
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
