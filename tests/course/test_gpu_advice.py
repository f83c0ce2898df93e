"""`course doctor` names the GPU, or gives the cause of there being none and the next step."""

import os
import platform
import sys
from types import SimpleNamespace

import pytest

from autograd_lib import devices
from course import doctor, gpu_advice
from course.errors import CourseError
from tests import cupy_double

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the mock driver is a shell script")

NEW, OLD = "echo 'NVIDIA L4, 580.65.06, 8.9'", "echo 'Tesla V100, 580.65.06, 7.0'"
ANCIENT = 'case "$1" in *cap) echo "not a valid field"; exit 2;; esac; echo "Tesla T4, 470.82"'
FRAMED = "\n=====\nFailed to import CuPy.\n\nOriginal error:\n  ImportError: libnvrtc.so\n=====\n"


@pytest.fixture
def advice(tmp_path, monkeypatch):
    """What the doctor says of a machine with this `nvidia-smi`, and this CUDA version or error."""

    def on_machine(smi=None, cupy=None, system="Linux", conda=False, fitted=False, **variables):
        def import_module(name):
            if not isinstance(cupy, int):
                raise cupy or ModuleNotFoundError(name=name)
            runtime = SimpleNamespace(runtimeGetVersion=lambda: cupy)
            return SimpleNamespace(cuda=SimpleNamespace(runtime=runtime))

        if smi:
            (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{smi}\n", encoding="utf-8")
            (tmp_path / "nvidia-smi").chmod(0o755)
        if conda:
            (tmp_path / "conda-meta").mkdir()
        slot = tmp_path / "pci" / "0000:01:00.0"
        slot.mkdir(parents=True)
        (slot / "vendor").write_bytes(b"0x10de\n" if fitted else b"0x8086\n")
        (slot / "class").write_bytes(b"0x030000\n")
        variables = {name: value.format(prefix=tmp_path) for name, value in variables.items()}
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {"PATH": str(tmp_path), **variables})
            patch.setattr(sys, "prefix", str(tmp_path))
            patch.setattr(platform, "system", lambda: system)
            patch.setattr(devices, "find_cupy", lambda: (None, "error 999"))
            patch.setattr(gpu_advice, "import_module", import_module)
            patch.setattr(gpu_advice, "_PCI_DEVICES", slot.parent)
            with pytest.raises(CourseError) as raised:
                gpu_advice.probe()
        return str(raised.value)

    return on_machine


@pytest.mark.parametrize(
    ("machine", "cause", "step"),
    [
        ({"system": "Darwin"}, "macOS has no CUDA", "Colab"),
        ({}, "No NVIDIA driver", "university server"),
        ({"fitted": True}, "card, but no driver", "Install NVIDIA's driver"),
        ({"smi": "echo 'No devices were found'; exit 6"}, "No devices", "university server"),
        ({"smi": "echo 'Driver/library version mismatch' >&2; exit 18"}, "mismatch", "restart"),
        ({"smi": NEW}, "CuPy is not installed, so the NVIDIA L4", "pip install"),
        ({"smi": NEW, "conda": True}, "CuPy is not installed", "conda install"),
        ({"smi": NEW, "cupy": ImportError(FRAMED)}, "(ImportError: libnvrtc.so)", "pip install"),
        ({"smi": NEW, "cupy": TypeError("None"), "conda": True}, "not activated", "conda activate"),
        (
            {"smi": NEW, "cupy": TypeError(), "conda": True, "CONDA_DEFAULT_ENV": "{prefix}"},
            "does not load (TypeError). To mend it",
            "conda install",
        ),
        ({"smi": NEW.replace("580", "550"), "cupy": 13000}, "550, and CuPy for CUDA 13", "cuda12x"),
        ({"smi": ANCIENT, "cupy": 12090}, "470, and CuPy for CUDA 12 needs 525", "Update"),
        ({"smi": OLD, "cupy": 13000, "conda": True}, "too old for CUDA 13", "cuda-version=12"),
        ({"smi": "echo 'Tesla K80, 470.82, 3.7'"}, "K80 is too old for CuPy", "Colab"),
        ({"smi": NEW, "cupy": 13000, "CUDA_VISIBLE_DEVICES": ""}, "hides the NVIDIA L4", "Unset"),
        ({"smi": OLD, "cupy": 12090, "CUDA_VISIBLE_DEVICES": "7"}, "is '7'", "Unset"),
        ({"smi": OLD, "cupy": 12090, "CUDA_VISIBLE_DEVICES": "0"}, "error 999", "pip install"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_cause_comes_with_its_next_step(advice, machine, cause, step):
    text = advice(**machine)
    assert cause in text
    assert step in text


def test_a_gpu_that_computes_is_named(monkeypatch, tmp_path):
    cupy_double.install(monkeypatch)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(doctor, "_PROBES", doctor._PROBES[-1:])
    assert list(doctor.examine())[-1] == doctor.Finding("GPU", "ok", "test double")
    (tmp_path / "conda-meta").mkdir()
    assert "conda activate" in gpu_advice.probe()
