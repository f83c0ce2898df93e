"""The folder dataset, on folders and files as people really have them."""

import pytest

from autograd_lib.utils.data import Compose, FolderDataset, read_numbers

CLEAN = {"dog/b.txt": "4", "dog/a.TXT": "3", "cat/z.txt": "2", "cat/day 1/é.txt": "1"}
LITTER = [
    ".DS_Store",
    "README.txt",
    ".ipynb_checkpoints/a.txt",
    "__MACOSX/cat/._z.txt",
    "cat/._z.txt",
    "cat/~$z.txt",
    "cat/Thumbs.db",
    "cat/z.txt~",
    "cat/.ipynb_checkpoints/z-checkpoint.txt",
    "dog/old.txt/notes.md",
]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def contents(dataset):
    return [(values.item(), label) for values, label in dataset]


def test_litter_changes_nothing(tmp_path):
    root = write(tmp_path / ".cache" / "pets [1]", dict.fromkeys(LITTER, "junk") | CLEAN)
    dataset = FolderDataset(str(root))
    assert (dataset.classes, dataset.targets) == (["cat", "dog"], [0, 0, 1, 1])
    assert contents(dataset) == [(1, 0), (2, 0), (3, 1), (4, 1)]


def test_options(tmp_path):
    transform = Compose([str.upper, lambda name: name + "!"])
    dataset = FolderDataset(write(tmp_path, CLEAN), lambda path: path.stem, "TXT", transform, str)
    assert dataset[-1] == ("B!", "1")


def test_a_given_label_map_survives_missing_classes(tmp_path):
    write(tmp_path, {"dog/a.txt": "3"})
    assert contents(FolderDataset(tmp_path, class_to_idx={"cat": 0, "dog": 1})) == [(3, 1)]
    with pytest.raises(ValueError, match="dog"):
        FolderDataset(tmp_path, class_to_idx={"cat": 0})


def test_wrong_folders_are_named(tmp_path):
    write(tmp_path, CLEAN | {"backup/a.zip": ""})
    for root, cause in [("", "backup"), ("dog", "no class folders"), ("missing", "missing")]:
        with pytest.raises(FileNotFoundError, match=cause):
            FolderDataset(tmp_path / root)


@pytest.mark.parametrize(
    "saved", [b"1 2\n3 4\n", b"\xef\xbb\xbf1\t2\r\n3\t4\r\n\r\n", b"# x y\r 1  2\r3e0 4."]
)
def test_files_as_editors_save_them(tmp_path, saved):
    (tmp_path / "a.txt").write_bytes(saved)
    assert read_numbers(tmp_path / "a.txt").tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    "saved", [b"", b"# only a title\n", b"my notes", b"1,5 2,5", b"1 2\n3", "1".encode("utf-16")]
)
def test_a_bad_file_is_named(tmp_path, saved):
    (tmp_path / "bad.txt").write_bytes(saved)
    with pytest.raises(ValueError, match=r"bad\.txt"):
        read_numbers(tmp_path / "bad.txt")
