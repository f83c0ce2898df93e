"""How each LMS names the files of a download, and those of the feedback that it takes back."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from course.classroom import notes
from course.classroom.receipt import Receipt
from course.errors import CourseError
from course.intake import tables
from course.intake.columns import with_header
from course.intake.deliveries import Account, Delivery, Upload
from course.intake.files import File
from course.intake.names import in_ascii


@dataclass
class Download:
    """The part of a download that is in one layout."""

    handles: set[str]
    """The ids, logins and addresses on the roster."""
    deliveries: list[Delivery] = field(default_factory=list)
    extras: list[File] = field(default_factory=list)
    told: list[str] = field(default_factory=list)


class Layout:
    system: str
    title: str
    pattern: re.Pattern[str]
    """Has the groups prefix, user and original, and may have name, late, upload, clock and team."""
    extras: re.Pattern[str] | None = None
    """The files that the LMS adds, and that are nobody's work."""
    feedback_step = ""
    """What takes a zip of feedback there."""

    def find(self, name: str, handles: set[str]) -> re.Match[str] | None:
        return self.pattern.search(name)

    def complete(self, download: Download) -> None:
        """Add to the deliveries what no one file's name tells."""

    def feedback_folder(self, came: Receipt) -> str | None:
        """Where a page must lie for `feedback_step` to find the sender."""
        return None


class Canvas(Layout):
    """name_LATE_user_file_original, and name_user_text.html for an answer typed into Canvas."""

    system, title = "canvas", "Canvas"
    pattern = re.compile(
        r"(?P<prefix>(?P<name>[^\s.]*?)(?:(?:^|_)(?P<late>LATE|(?<=_)late))?"
        r"(?:_|^(?=anon_))(?P<user>[1-9]\d*|anon_[A-Za-z0-9]{5})"
        r"_(?:(?P<upload>[1-9]\d{0,19})(?=_)|(?=(?:text|link)\.html$)))_?(?P<original>.+)"
    )

    def find(self, name: str, handles: set[str]) -> re.Match[str] | None:
        *folders, last = name.split("/")
        is_by_hand = handles.intersection(map(str.casefold, folders))
        return None if is_by_hand else self.pattern.fullmatch(last)


class Moodle(Layout):
    """A folder for each student, or the same words before each file's name."""

    system, title = "moodle", "Moodle"
    pattern = re.compile(
        r"(?:^|/)(?P<prefix>(?P<name>[^/]*)_(?P<user>\d+)_assignsubmission_[a-z]+)"
        r"_?/?(?P<original>.+)"
    )
    feedback_step = "Upload multiple feedback files in a zip"

    def feedback_folder(self, came: Receipt) -> str | None:
        found = self.pattern.search(came.original_name)
        return f"{found['prefix']}_" if found and found["prefix"].endswith("_file") else None


class Blackboard(Layout):
    """Title_username_attempt_time_original, and for each attempt a receipt that ends time.txt."""

    system, title = "blackboard", "Blackboard"
    pattern = re.compile(
        r"(?:^|/)(?P<prefix>(?P<user>[^/_]*_[^/]+?)_(?i:attempt|poging|versuch|tentative|intento)"
        r"_(?P<clock>\d{4}(?:-\d\d){5}))(?:_|(?=\.txt$))(?P<original>.+)"
    )
    _SENDER = re.compile(r"\A[^:\n]*: *(?P<name>.*)\((?P<login>[^()\n]+)\)\s*$", re.MULTILINE)
    _ZONE = re.compile(r"\A(?:.*\n){2}.*\d:\d\d:\d\d.* (?![AP]M)([A-Z]{3,5})\s*$", re.MULTILINE)

    def complete(self, download: Download) -> None:
        """Title and username may both have underscores, so only a receipt says where they meet."""
        parts = (each.user.split("_")[:-1] for each in download.deliveries)
        # The title is no longer than what all the senders' files begin with.
        shared = [len(set(words)) == 1 for words in zip(*parts, strict=False)]
        longest = [*shared, False].index(False)
        for delivery in download.deliveries:
            words = delivery.user.split("_")
            cuts = range(1, longest + 1 if longest else len(words))
            delivery.accounts = [Account("_".join(words[cut:]), "") for cut in cuts]
            for upload in delivery.uploads:
                if upload.file.name.endswith(f"{upload.prefix}.txt"):
                    with suppress(CourseError):
                        self._read_receipt(upload.file.read(), delivery)

    def _read_receipt(self, data: bytes, delivery: Delivery) -> None:
        text = data[:1000].decode(errors="replace")
        found = self._SENDER.search(text)
        if found and delivery.user.casefold().endswith(f"_{found['login'].casefold()}"):
            delivery.accounts = [Account(found["login"], found["name"])]
        if zone := self._ZONE.search(text):
            delivery.zones.add(zone[1])


class Brightspace(Layout):
    """user-assignment - Name - time, as a folder or before " - original"."""

    system, title = "brightspace", "Brightspace"
    pattern = re.compile(
        r"(?:^|/)(?P<prefix>(?P<user>\d+)-\d+ - (?P<name>[^/]+?) ?- "
        r"(?P<clock>(?:(?!- )[^/]){0,30}?(?<!\d)20\d\d(?!\d)(?:(?! - )[^/]){3,30}))"
        r"(?:/| - )(?P<original>.+)"
    )
    extras = re.compile(r"(?:^|/)index\.html?$")
    feedback_step = "Add Feedback Files"

    def complete(self, download: Download) -> None:
        for delivery in download.deliveries:
            # Some universities put the student's number or username before the name.
            login, _, name = delivery.name.partition(" - ")
            is_login = name and login.casefold() in download.handles
            delivery.accounts = [Account(login, name) if is_login else Account("", delivery.name)]

    def feedback_folder(self, came: Receipt) -> str | None:
        return came.prefix


class Ilias(Layout):
    """Title/Submissions/Last_First_login_user/original, beside a workbook with the times."""

    system, title = "ilias", "ILIAS"
    pattern = re.compile(
        r"(?:^|(?<=/))(?=(?P<parent>(?:Abgaben|Submissions)/)?(?:(?P<team>Team \d+)/)?"
        r"(?P<prefix>(?P<name>[^/_]*_[^/_]*_[^/]+)_(?P<user>\d+))/"
        r"(?:(?P<late>(?i:late submission|versp(?:ae|ä)tete abgabe)) - )?(?P<original>.+))"
    )
    extras = re.compile(r"\.xlsx$")
    feedback_step = "Multi-Feedback"

    def find(self, name: str, handles: set[str]) -> re.Match[str] | None:
        """Anyone might name a folder a_b_c_1, so it needs its parent or a login from the roster."""
        found = list(self.pattern.finditer(name))
        known = (
            each
            for each in found
            if any(login.casefold() in handles for login, _ in self._accounts(each["name"]))
        )
        return next((each for each in found if each["parent"]), None) or next(known, None)

    def complete(self, download: Download) -> None:
        by_name = {each.name: each for each in download.deliveries}
        for delivery in download.deliveries:
            delivery.accounts = self._accounts(delivery.name)
        for book in download.extras:
            for row in self._rows(book, download.told):
                last, first, login = (
                    row.get(key, "") for key in ("last_name", "first_name", "login")
                )
                if sender := by_name.get(in_ascii(f"{last}_{first}_{login}")):
                    sender.accounts = [Account(login, f"{first} {last}")]
                    self._give_time(sender, row.get("time", ""), book.name.rpartition("/")[0])
        if untimed := [e.label for e in download.deliveries if not any(u.clock for u in e.uploads)]:
            who = "anyone" if len(untimed) == len(by_name) else ", ".join(untimed)
            download.told.append(f"No workbook in the download has a hand-in time for {who}.")

    def feedback_folder(self, came: Receipt) -> str | None:
        return f"multi_feedback/{came.prefix}"

    def _accounts(self, name: str) -> list[Account]:
        """Each way to read Last_First_login, since all three may have underscores."""
        words = name.split("_")
        cuts = range(2, len(words))
        return [Account("_".join(words[cut:]), " ".join(words[:cut])) for cut in cuts]

    def _rows(self, book: File, told: list[str]) -> list[dict[str, str]]:
        try:
            sheets = [with_header(table, {}) for table in tables.sheets(book.name, book.read())]
        except CourseError:
            told.append(f"{book.name} cannot be read.")
            return []
        return [each.values(row) for each in sheets if each for row in each.table.rows]

    def _give_time(self, delivery: Delivery, clock: str, folder: str) -> None:
        """It is the time of the last upload, which was not one that came before a late one."""
        listed = [each for each in delivery.uploads if each.file.name.startswith(folder)]
        last = [each for each in listed if each.late] or listed
        delivery.uploads = [
            replace(each, clock=clock) if each in last else each for each in delivery.uploads
        ]


# Canvas's names are the least distinctive, so it comes last.
LAYOUTS: tuple[Layout, ...] = (Moodle(), Brightspace(), Blackboard(), Ilias(), Canvas())


def sort_out(files: list[File], lesson: str, handles: set[str]) -> tuple[list[Delivery], list[str]]:
    """Group the files by sender. Also returns what the instructor should be told."""
    fits = [
        {layout: found for layout in LAYOUTS if (found := layout.find(file.name, handles))}
        for file in files
    ]
    # A student may give a file a name that looks like another LMS's. The commoner layout wins.
    counts = Counter(layout for each in fits for layout in each)
    downloads: dict[Layout, Download] = defaultdict(lambda: Download(handles))
    deliveries: dict[str, Delivery] = {}
    for file, fitting in zip(files, fits, strict=True):
        adders = [each for each in counts if each.extras and each.extras.search(file.name)]
        if fitting:
            layout = max(fitting, key=counts.__getitem__)
            delivery, upload = _from_lms(layout, file, fitting[layout].groupdict(""))
            if delivery.sender not in deliveries:
                downloads[layout].deliveries.append(delivery)
        elif adders:
            downloads[adders[0]].extras.append(file)
            continue
        else:
            delivery, upload = _by_hand(file, lesson, handles)
        deliveries.setdefault(delivery.sender, delivery).uploads.append(upload)
    for layout, download in downloads.items():
        layout.complete(download)
    return list(deliveries.values()), [line for each in downloads.values() for line in each.told]


def way_back(came: Receipt) -> tuple[Layout, str] | None:
    """The LMS that takes feedback for this work in a zip, and the folder that it looks in."""
    for layout in LAYOUTS:
        if came.sender.startswith(f"{layout.system}:") and (folder := layout.feedback_folder(came)):
            return layout, folder
    return None


def _from_lms(layout: Layout, file: File, parts: dict[str, str]) -> tuple[Delivery, Upload]:
    name, user = parts.get("name", ""), parts["user"]
    delivery = Delivery(layout.system, user, f"{name}_{user}" if name else user, name)
    if team := parts.get("team"):
        delivery.notes.append(notes.ForTeam(team))
    return delivery, Upload(
        file,
        parts["original"],
        parts["prefix"],
        late=bool(parts["late"]) if "late" in parts else None,
        number=int(parts["upload"]) if parts.get("upload") else None,
        clock=parts.get("clock", ""),
    )


def _by_hand(file: File, lesson: str, handles: set[str]) -> tuple[Delivery, Upload]:
    """student01/any.ipynb, student01.ipynb, or student01_LESSON.ipynb."""
    upload = Upload(file, file.name)
    folders = list(PurePosixPath(file.name).parts[:-1])
    stem = re.sub(rf"[-_ ]*{lesson}[-_ ]*|\.zip$", "", upload.stem, flags=re.IGNORECASE)
    known = {part for part in (*folders, stem) if part.casefold() in handles}
    if len(known) == 1:
        return Delivery("file", min(known), min(known), min(known)), upload
    name = "" if known else stem or (folders[-1] if folders else "")
    return Delivery("file", f"/{file.name}", file.name, name), upload
