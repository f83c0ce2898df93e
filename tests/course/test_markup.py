"""What a student wrote stays text, and maths stays readable."""

from xml.etree.ElementTree import fromstring

import pytest

from course.pages import markup


def parsed(html):
    return fromstring(f"<root>{html}</root>")


def tags(html):
    return {element.tag for element in parsed(html).iter()} - {"root"}


def text(html):
    return "".join(parsed(html).itertext())


@pytest.mark.parametrize(
    "typed",
    [
        "<script>alert(1)</script>",
        '<img src="plot.png" onerror="alert(1)">',
        "![plot](plot.png)",
        "[notes](notes.html)",
        "<!-- {{ 7 * 7 }} &",
        "It costs $5. 勾配 if a<b and b>c",
    ],
)
def test_a_written_answer_stays_text(typed):
    html = markup.markdown(typed)
    assert tags(html) == {"p"}
    assert text(html).strip() == typed


@pytest.mark.parametrize(
    "typed, tag",
    [
        ("$2^{30}$", "msup"),
        ("about 2$^{30}$ rules", "msup"),
        (r"so $$\frac{\partial L}{\partial x} < 1$$ holds", "mfrac"),
        ("$$\n\\sqrt{x}\n$$", "msqrt"),
        ("\\begin{align}\na &= b \\\\ c &= d\n\\end{align}", "mtable"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "mtable"),
        ("\\begin{equation}\na_i\n\\end{equation}", "msub"),
    ],
)
def test_maths_becomes_mathml(typed, tag):
    html = markup.markdown(typed)
    assert {"math", tag} <= tags(html)
    assert not set("$&\\") & set(text(html))


@pytest.mark.parametrize("tex", ["x^", r"\frac{", r"\def\a{\a\a}\a", "{" * 2000])
def test_maths_that_cannot_be_drawn_is_shown_as_typed(tex):
    assert text(markup.markdown(f"${tex}$")).strip() == tex


def test_maths_brings_in_no_tag_or_link():
    html = markup.markdown(r"$\text{<b>bold</b>} \href{notes.html}{x} \style{position:fixed}{y}$")
    assert "<b>bold</b>" in text(html)
    assert "b" not in tags(html)
    assert "href=" not in html and "style=" not in html


def test_a_forged_report_keeps_only_its_words():
    html = markup.check_report(
        '<div style="position:fixed;margin:2px" onclick="x()">kept<script>x()</script></div>'
        '<img src="a.png"><b style="background:url(a.png)">too</b></div></section>'
    )
    assert html == '<div style="margin:2px">kept</div><b>too</b>'


def test_code_stays_text_and_a_huge_answer_is_cut():
    assert '"</pre><b>"' in text(markup.python('x = "</pre><b>"'))
    assert len(markup.markdown("word " * 10**6)) < 30_000


def test_a_comment_keeps_its_lines_and_its_stars():
    html = markup.comment("It is 2*30, not 2*31 or x**2 + y**2.\n**So** look *again*.")
    assert text(html) == "It is 2*30, not 2*31 or x**2 + y**2.\nSo look again.\n"
    assert tags(html) == {"p", "br", "strong", "em"}


@pytest.mark.parametrize("formula", ["x + x", "`x + x`", "$x + x$"])
@pytest.mark.parametrize("render", [markup.markdown, markup.comment])
def test_each_block_runs_in_the_direction_of_most_of_its_letters(render, formula):
    persian = "\u062f\u0648 \u0645\u0633\u06cc\u0631 \u062f\u0627\u0631\u062f"
    html = render(f"{formula} {persian}\n\nIn English, two paths: {persian[:2]}\n\n- {persian}")
    assert [block.get("dir") for block in parsed(html)] == ["rtl", None, "rtl"]
