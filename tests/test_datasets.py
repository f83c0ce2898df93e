"""The shipped data sets match the published facts about them."""

import numpy as np

from graders import datasets


def test_digits():
    images, labels = datasets.digits()
    assert (images.shape, images.dtype, labels.dtype) == ((1797, 8, 8), np.float32, np.int64)
    assert (images.min(), images.max()) == (0, 16)
    assert images[0, 0].tolist() == [0, 0, 5, 13, 9, 1, 0, 0]
    assert np.bincount(labels).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]


def test_vowels(tmp_path):
    root = datasets.unpack_vowels(str(tmp_path / "new folder"))
    counts = {
        split: [len(list((root / split / f"speaker{n}").iterdir())) for n in range(1, 10)]
        for split in ("train", "test")
    }
    assert counts == {"train": [30] * 9, "test": [31, 35, 88, 44, 29, 24, 40, 50, 29]}
    shapes = {np.loadtxt(path).shape for path in root.rglob("*.txt")}
    assert (min(shapes), max(shapes)) == ((7, 12), (29, 12))
    first = np.loadtxt(root / "train" / "speaker1" / "000.txt")
    assert first[:2, :2].tolist() == [[1.860936, -0.207383], [1.891651, -0.193249]]


def test_unpacking_keeps_existing_files(tmp_path):
    mine = tmp_path / "train" / "speaker1" / "000.txt"
    mine.parent.mkdir(parents=True)
    mine.write_text("mine", encoding="utf-8")
    datasets.unpack_vowels(tmp_path)
    assert mine.read_text(encoding="utf-8") == "mine"


def test_the_manuals_held_out_text_is_not_in_its_training_text():
    training, held_out = datasets.python_manual()
    assert len(training) > 50_000 and len(held_out) > 5_000
    assert set(held_out) <= set(training) == set("abcdefghijklmnopqrstuvwxyz ,.")
    seen = {training[at : at + 32] for at in range(len(training))}
    assert seen.isdisjoint(held_out[at : at + 32] for at in range(len(held_out) - 31))
