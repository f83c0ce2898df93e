"""The GPU line of `course doctor`: the GPU's name, or why there is none and how to get one."""

import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from course.errors import CourseError

_PCI_DEVICES = Path("/sys/bus/pci/devices")
# For each major version of CUDA: the oldest driver, and the lowest compute capability of a card.
_NEEDS = {12: (525, 5.0), 13: (580, 7.5)}
_ELSEWHERE = (
    "To use a GPU, install the course on a university server that has one. Or upload a lesson to "
    "Colab, choose a GPU under Runtime, and run the first cell, which installs the course."
)


@dataclass(frozen=True)
class _Card:
    name: str
    driver: int
    capability: float | None
    count: int  # of all the cards


def probe() -> str:
    """Return the name of a GPU that computes. Otherwise raise, with the cause and the next step."""
    import autograd_lib as torch

    try:
        (torch.ones(2, device="cuda") * 2).sum().item()
        name = torch.cuda.get_device_name()
    except Exception as error:  # CuPy's errors from compiling are not RuntimeErrors.
        raise CourseError(f"{_advice(error)} No lesson or grade needs a GPU.") from error
    if _needs_activating():
        return f"{name}. To use it outside the `course` command, first run `{_activate()}`."
    return name


def _advice(failure: Exception) -> str:
    if platform.system() == "Darwin":
        return f"macOS has no CUDA, and the library cannot use Apple's GPUs. {_ELSEWHERE}"
    card = _card()
    if isinstance(card, str):
        return card
    if card.capability is not None and card.capability < _NEEDS[12][1]:
        return f"The {card.name} is too old for CuPy. {_ELSEWHERE}"
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is not None and _hides_all(visible.partition(",")[0].strip(), card.count):
        return (
            f"CUDA_VISIBLE_DEVICES is {visible!r}, which hides the {card.name}. Unset it, or set "
            "it to 0. On a shared server, ask for a GPU when you start your job."
        )
    return _about_cupy(card, failure)


def _hides_all(first: str, count: int) -> bool:
    """CUDA stops reading the list at the first entry that names no card."""
    return int(first) >= count if first.isdecimal() else not first.startswith(("GPU-", "MIG-"))


def _about_cupy(card: _Card, failure: Exception) -> str:
    try:
        cuda = import_module("cupy").cuda.runtime.runtimeGetVersion() // 1000
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "cupy":
            return f"CuPy is not installed, so the {card.name} is not used. Run `{_install()}`."
        if card.driver < _NEEDS[12][0]:
            return _old_driver(card, 12)
        return _broken("does not load", error)
    if cuda not in _NEEDS:
        return _broken("cannot compute", failure)
    driver, capability = _NEEDS[cuda]
    if card.capability is not None and card.capability < capability:
        return f"The {card.name} is too old for CUDA {cuda}, which this CuPy uses. {_use_cuda_12()}"
    if card.driver < driver:
        return _old_driver(card, cuda)
    return _broken("cannot compute", failure)


def _old_driver(card: _Card, cuda: int) -> str:
    other_way = f" If you cannot: {_use_cuda_12()}" if card.driver >= _NEEDS[12][0] else ""
    return (
        f"The NVIDIA driver is version {card.driver}, and CuPy for CUDA {cuda} needs "
        f"{_NEEDS[cuda][0]} or later. Update the driver, or ask your administrator to.{other_way}"
    )


def _broken(how: str, error: Exception) -> str:
    cause = f"CuPy is installed but {how} ({_one_line(str(error)) or type(error).__name__})."
    reinstall = f"remove every CuPy package, then run `{_install()}`"
    if _needs_activating():
        return f"{cause} Its environment is not activated: run `{_activate()}`. Else {reinstall}."
    return f"{cause} To mend it, {reinstall}."


def _use_cuda_12() -> str:
    first = "" if _in_conda() else "uninstall cupy-cuda13x, then "
    return f"Use a CuPy for CUDA 12: {first}run `{_install()}`."


def _install() -> str:
    """A build for CUDA 12, which suits the most cards and drivers."""
    if _in_conda():
        return f'conda install --prefix "{sys.prefix}" -c conda-forge "cupy>=14" cuda-version=12'
    return f'"{sys.executable}" -m pip install "cupy-cuda12x[ctk]>=14"'


def _activate() -> str:
    return f'conda activate "{sys.prefix}"'


def _needs_activating() -> bool:
    """`course` sets CONDA_PREFIX itself, so that variable cannot tell."""
    active = Path(os.environ.get("CONDA_DEFAULT_ENV", "")).name
    is_base = active == "base" and Path(sys.prefix, "condabin").is_dir()
    return _in_conda() and active != Path(sys.prefix).name and not is_base


def _in_conda() -> bool:
    return Path(sys.prefix, "conda-meta").is_dir()


def _card() -> _Card | str:
    """The first card that the driver reports, or else what to do about there being none."""
    try:
        reply = _ask_driver("name,driver_version,compute_cap")
        if reply.returncode:  # An old driver does not know the last field.
            reply = _ask_driver("name,driver_version")
    except FileNotFoundError:
        if _nvidia_card_is_fitted():
            return "There is an NVIDIA card, but no driver. Install NVIDIA's driver, and restart."
        return (
            "No NVIDIA driver was found, and CUDA works only with NVIDIA's cards. If this computer "
            f"has one, install its driver. {_ELSEWHERE}"
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return _driver_fault(str(error))
    try:
        rows = reply.stdout.strip().splitlines()
        name, driver, *rest = (field.strip() for field in rows[0].split(","))
        capability = float(rest[0]) if rest and rest[0][:1].isdigit() else None
        return _Card(name, int(driver.partition(".")[0]), capability, len(rows))
    except (IndexError, ValueError):
        return _driver_fault(reply.stdout + reply.stderr)


def _driver_fault(message: str) -> str:
    return (
        f"The NVIDIA driver reports no working card ({_one_line(message)}). If this computer has "
        f"one, restart it, and then reinstall the driver if need be. {_ELSEWHERE}"
    )


def _ask_driver(fields: str) -> subprocess.CompletedProcess[str]:
    command = ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", timeout=20
    )


def _nvidia_card_is_fitted() -> bool:
    """Linux lists a card even when it has no driver. Class 03 is that of display hardware."""
    try:
        return any(
            (slot / "vendor").read_bytes().startswith(b"0x10de")
            and (slot / "class").read_bytes().startswith(b"0x03")
            for slot in _PCI_DEVICES.iterdir()
        )
    except OSError:
        return False


def _one_line(text: str) -> str:
    """CuPy frames its errors in rows of `=`, and gives the real cause last."""
    lines = [line.strip() for line in text.splitlines() if line.strip("=- ")]
    return (lines[-1] if "Original error" in text else " ".join(lines))[:200]
