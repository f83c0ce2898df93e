"""Output for people. Text is printed as it is: a file name may look like Rich markup."""

from rich.console import Console

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def say(text: str = "", style: str | None = None) -> None:
    """Print without breaking lines, so that paths and commands can be copied."""
    out.print(text, style=style, soft_wrap=True)


def complain(text: str) -> None:
    err.print(" ".join(text.splitlines()), style="red", soft_wrap=True)
