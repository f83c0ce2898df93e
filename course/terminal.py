"""Output for people. Text is printed as it is: a file name may look like Rich markup."""

from rich.console import Console

_LISTED = 20

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str = "", style: str | None = None) -> None:
    """Print without breaking lines, so that paths and commands can be copied."""
    out.print(text, style=style, soft_wrap=True)


def complain(text: str) -> None:
    err.print(" ".join(text.splitlines()), style="red", soft_wrap=True)


def say_list(title: str, items: list[str]) -> None:
    more = f" and {len(items) - _LISTED} more" if items[_LISTED:] else ""
    if items:
        say(f"{title}: {', '.join(items[:_LISTED])}{more}")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
