"""Every kernel compiles with NVIDIA's compiler, for each dtype. That shows types, not results."""

import ctypes
import re
from importlib import metadata
from pathlib import Path

import pytest

import autograd_lib
from autograd_lib.kernels import sources
from autograd_lib.kernels.launching import REALS, file_source, with_real

FILES = sorted(Path(autograd_lib.__file__).parent.rglob("*.cu"))
SOURCES = {path.stem: file_source(path) for path in FILES if path.stem != "common"}
SOURCES |= {f"project {name}": source() for name, source in sources.SOURCES.items()}


@pytest.fixture(scope="module")
def compile_to_ptx():
    try:
        files = metadata.files("nvidia-cuda-nvrtc-cu12")
    except metadata.PackageNotFoundError:
        pytest.skip("needs the package nvidia-cuda-nvrtc-cu12")
    nvrtc = ctypes.CDLL(next(str(f.locate()) for f in files if f.name == "libnvrtc.so.12"))

    def read(program, part):
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{part}")(program, text)
        return text.value.decode()

    def compile_to_ptx(source):
        program = ctypes.c_void_p()
        nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), b"k.cu", 0, None, None)
        options = (ctypes.c_char_p * 1)(b"--gpu-architecture=compute_75")
        if nvrtc.nvrtcCompileProgram(program, 1, options):
            raise SyntaxError(read(program, "ProgramLog"))
        return read(program, "PTX")

    return compile_to_ptx


@pytest.mark.parametrize("real", REALS.values())
@pytest.mark.parametrize("name", SOURCES)
def test_each_kernel_compiles(name, real, compile_to_ptx):
    declared = re.findall(r"(?m)^ *(?:KERNEL|extern \"C\" __global__ void) (\w+)", SOURCES[name])
    compiled = re.findall(r"\.entry (\w+)", compile_to_ptx(with_real(SOURCES[name], real)))
    assert declared and sorted(compiled) == sorted(declared)


def test_a_wrong_kernel_does_not(compile_to_ptx):
    with pytest.raises(SyntaxError, match="undefined"):
        compile_to_ptx("__global__ void k(float* x) { x[i] = 0; }")
