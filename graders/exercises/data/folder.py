"""A dataset of files, in one folder for each class."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from graders import Mistake, Piece, cases
from graders.cases.base import Case
from graders.exercises.data.errors import error_says

UNSORTED = Mistake(
    "unsorted",
    "The order is not the one that plain `sorted` gives to the class names, or to the whole paths "
    "in each class. A folder lists its contents in no fixed order.",
)
LABELS_FROM_ONE = Mistake("labels-from-one", "The labels start at 1. They must start at 0.")
LABEL_GAPS = Mistake(
    "label-gaps", "Some labels are skipped. Leave out the litter first, and count afterwards."
)
MAP_REVERSED = Mistake("map-reversed", "The map goes from labels to names. Turn it round.")
FILE_AS_CLASS = Mistake("file-as-class", "A file became a class. Only folders are classes.")
HIDDEN_KEPT = Mistake("hidden-kept", "Hidden litter was kept. Ask `is_hidden` about every path.")
BACKSLASH = Mistake(
    "whole-path",
    "A class is named by its whole path. Cutting a path at a slash or a backslash works on only "
    "some systems: a `Path` knows its own name.",
)
ANY_SUFFIX = Mistake("any-suffix", "A file with another suffix became a sample. Use `extensions`.")
SUFFIX_CASE = Mistake("suffix-case", "A file whose suffix is in capital letters was missed.")
SHALLOW = Mistake("shallow", "Files in folders inside a class's folder were missed.")
FOLDER_AS_SAMPLE = Mistake("folder-as-sample", "A folder became a sample. Only files are samples.")
OWN_LABELS = Mistake(
    "own-labels", "The labels must come from `class_to_idx`, not from a new count."
)
TEXT_PATHS = Mistake("text-paths", "Each path must be a `Path`, not a string.")
NO_SAMPLES = Mistake(
    "no-samples",
    "No file passes your tests. Print each test for one sample file. A method such as `lower` "
    "must be called, a suffix includes its dot, and a sample is a file that is not hidden.",
)
ONE_CLASS = Mistake(
    "one-class",
    "Only one class has samples. Is `return`, or the line that starts the list, inside the loop?",
)
PAIR_SWAPPED = Mistake(
    "pair-swapped", "The two parts of the pair are swapped. The label is second."
)
NOT_LOADED = Mistake("not-loaded", "The data is still a path. `self.loader` must read the file.")
NO_TRANSFORM = Mistake(
    "transform-skipped", "A transform was not applied, or its result was not kept."
)
CALLS_NONE = Mistake("calls-none", "A transform can be None, and None cannot be called.")
CACHED = Mistake("cached", "The data was kept from an earlier call. Read the file every time.")


def with_files(names: Sequence[str], *lines: str) -> str:
    """A snippet that makes these files in `folder`, each holding its position, and goes on."""
    return "\n".join(
        [
            f"names = {list(names)}",
            "for number, name in enumerate(names):",
            "    (folder / name).parent.mkdir(parents=True, exist_ok=True)",
            "    (folder / name).write_text(str(number))",
            *lines,
        ]
    )


def _is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.split("/"))


def classes_case(kind: str, files: Sequence[str]) -> Case:
    tops = {name.split("/")[0] for name in files}
    folders = {name.split("/")[0] for name in files if "/" in name}
    names = sorted(name for name in folders if not _is_hidden(name))
    labels = list(range(len(names)))
    return cases.value(
        kind,
        with_files(files, "find_classes(folder)"),
        dict(zip(names, labels, strict=True)),
        mistakes={
            UNSORTED: cases.when(
                lambda got: sorted(got) == names and sorted(got.values()) == labels
            ),
            LABELS_FROM_ONE: {name: label + 1 for label, name in enumerate(names)},
            LABEL_GAPS: cases.when(
                lambda got: sorted(got) == names and max(got.values()) > labels[-1]
            ),
            MAP_REVERSED: dict(enumerate(names)),
            FILE_AS_CLASS: cases.when(lambda got: set(got) & (tops - folders)),
            HIDDEN_KEPT: cases.when(lambda got: any(map(_is_hidden, set(got) & folders))),
            BACKSLASH: cases.when(
                lambda got: all("/" in name or "\\" in name for name in got) and got
            ),
        },
    )


def samples_case(
    kind: str, files: Sequence[str], labels: dict[str, int], extensions: tuple[str, ...] = (".txt",)
) -> Case:
    paths = sorted(map(PurePosixPath, files))
    wanted = [
        (str(path), label)
        for name, label in labels.items()
        for path in paths
        if path.parts[0] == name and path.suffix.lower() in extensions and not _is_hidden(str(path))
    ]
    names = [name for name, _ in wanted]

    def extra(got: list[tuple[str, int]]) -> set[str]:
        return {name for name, _ in got} - set(names)

    def missed(got: list[tuple[str, int]]) -> set[str]:
        return set(names) - {name for name, _ in got}

    return cases.value(
        kind,
        with_files(
            files,
            f"samples = find_samples(folder, {labels}, {extensions})",
            "[(path.relative_to(folder).as_posix(), label) for path, label in samples]",
        ),
        wanted,
        mistakes={
            UNSORTED: cases.when(lambda got: sorted(got) == sorted(wanted)),
            OWN_LABELS: cases.when(lambda got: [name for name, _ in got] == names),
            HIDDEN_KEPT: cases.when(
                lambda got: any(n.endswith(extensions) and _is_hidden(n) for n in extra(got))
            ),
            ANY_SUFFIX: cases.when(
                lambda got: any(n in files and not _is_hidden(n) for n in extra(got))
            ),
            FOLDER_AS_SAMPLE: cases.when(lambda got: extra(got) - set(files)),
            SUFFIX_CASE: cases.when(
                lambda got: missed(got) and all(n != n.lower() for n in missed(got))
            ),
            SHALLOW: cases.when(
                lambda got: missed(got) and all(n.count("/") > 1 for n in missed(got))
            ),
            TEXT_PATHS: error_says("'str' object has no attribute 'relative_to'"),
            PAIR_SWAPPED: error_says("'int' object has no attribute 'relative_to'"),
            NO_SAMPLES: cases.when(lambda got: got == []),
            ONE_CLASS: cases.when(
                lambda got: (
                    len(labels) > 1
                    and got in [[pair for pair in wanted if pair[1] == n] for n in labels.values()]
                )
            ),
        },
    )


FOLDER_DATASET = Piece(
    id="data-folder-dataset",
    title="A dataset of files",
    points=12,
    practice=True,
    module="autograd_lib.utils.data.folder",
    on_gpu=None,  # It reads files, and is given no tensors.
    targets=("find_classes", "find_samples", "FolderDataset.__getitem__"),
    hints=(
        "In `find_classes`, work in three steps: keep the paths that are classes, sort their "
        "names, and only then give them numbers.",
        "`find_samples` is a loop in a loop: over `class_to_idx.items()`, and over the sorted "
        "paths below that class's folder. A path must pass three tests.",
        "An entry of `self.samples` is a path and a label. A transform returns new data, so keep "
        "its result. Test each of the two transforms for None on its own.",
    ),
    cases=(
        classes_case(
            "the label map",
            [f"{name}/a.txt" for name in ("owl", "cat", "yak", "ant", "dog", "elk")],
        ),
        classes_case(
            "litter beside the classes",
            ["dog/a.txt", "cat/a.txt", "about.txt", ".git/a.txt", "__MACOSX/a.txt"],
        ),
        samples_case(
            "sorted samples with the given labels",
            ["dog/c.txt", "dog/e.txt", "cat/z.txt", "dog/a.txt", "dog/d.txt", "dog/b.txt"],
            {"cat": 4, "dog": 2},
        ),
        samples_case(
            "litter among the samples",
            ["cat/a.txt", "cat/._a.txt", "cat/notes.md", "cat/old.txt/b.png", "cat/.cache/a.txt"],
            {"cat": 0},
        ),
        samples_case(
            "other suffixes, capitals and inner folders",
            ["cat/a.DAT", "cat/b.csv", "cat/c.txt", "cat/monday/d.csv"],
            {"cat": 0},
            (".csv", ".dat"),
        ),
        cases.value(
            "one sample",
            with_files(
                ["cat/a.txt", "dog/b.txt", "dog/c.txt"],
                "data, label = FolderDataset(folder)[2]",
                "data.tolist(), label",
            ),
            ([[2.0]], 1),
            mistakes={
                CALLS_NONE: error_says("'NoneType' object is not callable"),
                NOT_LOADED: error_says("Path' object has no attribute 'tolist'"),
                PAIR_SWAPPED: error_says("'int' object has no attribute 'tolist'"),
            },
        ),
        cases.value(
            "a loader and both transforms",
            with_files(
                ["cat/a.txt", "dog/b.txt"],
                "FolderDataset(folder, lambda path: path.name, transform=str.upper,",
                "              target_transform=lambda label: label + 10)[1]",
            ),
            ("B.TXT", 11),
            mistakes={
                NO_TRANSFORM: cases.when(
                    lambda got: got in [("b.txt", 11), ("B.TXT", 1), ("b.txt", 1)]
                )
            },
        ),
        cases.value(
            "the file is read every time",
            with_files(
                ["cat/a.txt"],
                "data = FolderDataset(folder, Path.read_text)",
                "before = data[0]",
                "(folder / 'cat' / 'a.txt').write_text('new')",
                "before, data[0]",
            ),
            (("0", 0), ("new", 0)),
            mistakes={CACHED: (("0", 0), ("0", 0))},
        ),
        cases.since(
            2,
            classes_case(
                "capitals, digits and dots in the names",
                ["ant/a.txt", "Bee/a.txt", "3/a.txt", "20/a.txt", "no.1/a.txt"],
            ),
        ),
        cases.since(
            2,
            samples_case(
                "the label map chooses the classes and their order",
                ["ant/a.txt", "cat/a.txt", "dog/a.txt", "dog/b.txt.old", "dog/c.1.txt"],
                {"dog": 0, "ant": 1},
            ),
        ),
        cases.since(
            2,
            cases.value(
                "a transform for the label alone, under a hidden folder",
                with_files(
                    [".data/pets/cat/a.txt"],
                    "root = folder / '.data' / 'pets'",
                    "FolderDataset(root, Path.read_text, target_transform=str)[0]",
                ),
                ("0", "0"),
                mistakes={NO_TRANSFORM: cases.when(lambda got: got == ("0", 0))},
            ),
        ),
    ),
)
