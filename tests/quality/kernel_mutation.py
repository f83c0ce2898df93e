"""Makes every one-step change to the CUDA C that students write. It works on the text."""

import re

from graders.source import SOLUTION_REGION

CHANGES = [
    (r" \+ ", [" - ", " * "]),
    (r" - ", [" + "]),
    (r" \* ", [" / ", " + "]),
    (r" / ", [" * "]),
    (r" < ", [" <= ", " > "]),
    (r" > ", [" >= ", " < "]),
    (r" == ", [" != "]),
    (r" [-+]= ", [" = ", " *= "]),
    (r" -= ", [" += "]),
    (r"\(-", ["("]),
    (r"\b\d+\b", [lambda old: str(int(old) + 1), lambda old: str(int(old) - 1)]),
    (r"\b(beta|correction)[12]\b", [lambda old: old[:-1] + str(3 - int(old[-1]))]),
    (r"blockIdx|blockDim", ["gridDim"]),
    (r"threadIdx", ["blockIdx"]),
    (r"\[[it]\]", ["[0]"]),
    (r"\b(exp|sqrt)\(", ["(", lambda old: old[:-1] + "f("]),
    (r"\breal\b", ["float"]),
    (r"__shared__ ", [""]),
    (r"if \(.*\) ", [""]),
    (r"atomicAdd\(total, ", ["*total = (", "*total += ("]),
    (r"^[^{}]*;$", [";"]),
]


def changed_lines(source):
    """Each line before and after a change, with the whole source after it."""
    region, seen = SOLUTION_REGION.search(source), {source}
    for line in re.finditer(r"(?m)(?<=  )[^#\s].*", source):
        if not region.start() < line.start() < region.end():
            continue
        for pattern, replacements in CHANGES:
            for found in re.finditer(pattern, line[0]):
                for new in replacements:
                    new = new(found[0]) if callable(new) else new
                    after = line[0][: found.start()] + new + line[0][found.end() :]
                    text = source[: line.start()] + after + source[line.end() :]
                    if text not in seen:
                        seen.add(text)
                        yield line[0], after, text
