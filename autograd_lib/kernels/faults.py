"""What the simulator finds wrong with a kernel, and the words for it."""

import re
from dataclasses import dataclass

_USES = ("reads", "writes", "adds atomically to")
_COMPILER_ERROR = re.compile(r"^kernel\.cu:(\d+):\d+: (?:fatal )?error: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Fault:
    """The first fields are those that `note` in inspector.h sends. A use is an index of _USES."""

    kind: str
    line: int = 0
    shared_array: str = ""
    argument: int = -1
    index: int = 0
    use: int = 0
    block: int = 0
    thread: int = 0
    other_use: int = 0
    other_block: int = 0
    other_thread: int = 0
    size: int = 0  # Of the argument.
    furthest: int = 0  # The largest index past the end of any argument.
    threads: int = 0  # In a block.


class KernelError(RuntimeError):
    """A kernel does not compile, or does something that is not safe on a GPU."""

    def __init__(self, message: str, fault: Fault) -> None:
        super().__init__(message, fault)
        self.fault = fault

    def __str__(self) -> str:
        return str(self.args[0])

    def _render_traceback_(self) -> list[str]:
        # For IPython: the frames would show only the library's lines.
        return [f"KernelError: {self}"]


def not_compiled(source: str, output: str) -> KernelError:
    """The first error alone, since the later ones mostly follow from it."""
    if found := _COMPILER_ERROR.search(output):
        message = f"{_quoted(source, int(found[1]))}The kernel does not compile: {found[2]}"
    else:
        missing = re.search(r"undefined reference.*", output)
        message = f"The kernel does not compile: {missing[0] if missing else output[:300]}"
    return KernelError(message, Fault("compile"))


def described(source: str, name: str, fault: Fault) -> KernelError:
    array = fault.shared_array or _parameter(source, name, fault.argument)
    action = f"{_who(fault.block, fault.thread)} {_USES[fault.use]}"
    element = f"{array}[{fault.index}]"
    if fault.kind == "outside" and fault.shared_array:
        text = f"{action} {element}, which is outside that shared array."
    elif fault.kind == "outside":
        text = f"{action} {element}, but the last element is {array}[{fault.size - 1}]."
    elif fault.kind == "race":
        other = f"{_who(fault.other_block, fault.other_thread)} {_USES[fault.other_use]}"
        text = f"{action} {element}, and {other} it. Nothing decides which of them comes first."
    else:
        text = {
            "wild": f"{action} memory that is far from every array.",
            "barrier": "only some threads of a block reach this __syncthreads().",
            "endless": f"{_who(fault.block, fault.thread)} does not finish.",
            "crash": "it crashed.",
        }[fault.kind]
    return KernelError(f"{_quoted(source, fault.line)}In the kernel {name}, {text}", fault)


def _who(block: int, thread: int) -> str:
    if block < 0:
        return "a thread of another block"
    return f"thread {thread} of block {block}" if thread >= 0 else "another thread of the block"


def _quoted(source: str, line: int) -> str:
    lines = source.split("\n")
    return f"line {line}:  {lines[line - 1].strip()}\n" if 0 < line <= len(lines) else ""


def _parameter(source: str, name: str, position: int) -> str:
    declared = re.search(rf"\bvoid\s+{name}\s*\(([^)]*)\)", source)
    names = re.findall(r"(\w+)[\s\[\]]*(?:,|$)", declared[1]) if declared else []
    return names[position] if 0 <= position < len(names) else f"argument {position}"
