"""Turns what students and instructors wrote into HTML that runs nothing and fetches nothing."""

import html
import re
import unicodedata
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

LONGEST_TEXT = 20_000
# A macro can expand without end.
_LEFT_AS_TEX = re.compile(r"\\(def|(re)?new(command|environment))")
# latex2mathml lays out rows only under the name `align*`.
_ALIGNED = re.compile(r"(?<=\{)(align|aligned|eqnarray\*?|gather(ed)?\*?)(?=\})")
_EQUATION = re.compile(r"\\(begin|end)\{equation\*?\}")
_OPERATOR = re.compile(r"(?<=[A-Za-z\d)\]])\*+(?=[A-Za-z\d(\[]|-\w)")
_UNSAFE_IN_MATHS = {"href", "src", "style", "class", "id"}

_REPORT_TAGS = {"div", "b", "i", "code", "pre", "table", "tbody", "tr", "td"}
_REPORT_STYLES = {
    *("background", "border", "border-collapse", "border-left", "display", "font-weight"),
    *("margin", "margin-top", "opacity", "padding", "text-align", "vertical-align"),
}
_PLAIN_STYLE = re.compile(r"(rgba?\([\d., ]+\)|[\w\s:;.-])*")


def markdown(text: str) -> Markup:
    """Markdown and maths as Jupyter shows them, but with HTML, links and pictures left as text."""
    return Markup(_MARKDOWN.render(_cut(text)))


def comment(text: str) -> Markup:
    """The same for what was typed into Formgrader's box, where a line ends as it looks to end."""
    return Markup(_COMMENT.render(_cut(text)))


def phrase(text: str) -> Markup:
    """Text in which only `backticks` mean anything."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text)))


@lru_cache(maxsize=64)
def python(source: str) -> Markup:
    """Code, with the line numbers that a check's report refers to."""
    return Markup(highlight(_cut(source), _LEXER, _FORMATTER))


def check_report(published: str) -> Markup:
    """A check's HTML. It comes from a process that ran a student's code, so it may be anything."""
    return Markup(
        nh3.clean(
            _cut(published, 5 * LONGEST_TEXT),
            tags=_REPORT_TAGS,
            attributes={"*": {"style"}},
            attribute_filter=lambda tag, name, value: (
                value if name == "style" and _PLAIN_STYLE.fullmatch(value) else None
            ),
            filter_style_properties=_REPORT_STYLES,
        )
    )


def _cut(text: str, longest: int = LONGEST_TEXT) -> str:
    return text if len(text) <= longest else f"{text[:longest]}\n\n(The rest is not shown.)"


def _maths(tex: str, display: str) -> str:
    as_typed = f"<code>{html.escape(tex)}</code>"
    if _LEFT_AS_TEX.search(tex):
        return as_typed
    try:
        tree = convert_to_element(_ALIGNED.sub("align*", _EQUATION.sub("", tex)), display=display)
        # The library's own serialiser would turn `\text{<b>}` into a tag.
        for element in tree.iter():
            element.text = html.unescape(element.text or "")
            element.attrib = {
                name: value
                for name, value in element.attrib.items()
                if name not in _UNSAFE_IN_MATHS and name != "xmlns"
            }
        return tostring(tree, encoding="unicode")
    except Exception:  # Its errors for bad TeX have no common base.
        return as_typed


def _rule(display: str) -> Any:
    return lambda renderer, tokens, at, options, env: _maths(tokens[at].content, display)


def _arithmetic(state: StateInline, silent: bool) -> bool:
    """Keep the stars of 2*30 and x**2, which Markdown would take for emphasis."""
    found = _OPERATOR.match(state.src, state.pos, state.posMax)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _direction(state: StateCore) -> None:
    """Set right to left each block that has more letters of such a script than of others.

    A browser would go by the first letter, which may be the x of a formula.
    """
    blocks = []
    for token in state.tokens:
        if token.nesting > 0:
            blocks.append(token)
        elif token.nesting < 0:
            blocks.pop()
        elif token.children:
            text = "".join(each.content for each in token.children if each.type == "text")
            kinds = [unicodedata.bidirectional(letter) for letter in text]
            for block in blocks if kinds.count("R") + kinds.count("AL") > kinds.count("L") else []:
                block.attrSet("dir", "rtl")


def _parser(breaks: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": breaks})
    parser.enable(["table", "strikethrough"])
    parser.inline.ruler.before("emphasis", "arithmetic", _arithmetic)
    parser.core.ruler.push("direction", _direction)
    parser.disable(["image", "link", "autolink", "reference"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    parser.add_render_rule("math_inline", _rule("inline"))
    for name in ("math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(name, _rule("block"))
    return parser


_MARKDOWN, _COMMENT = _parser(breaks=False), _parser(breaks=True)
_LEXER = PythonLexer(stripnl=False)
_FORMATTER = HtmlFormatter(linenos="inline", cssclass="source")
