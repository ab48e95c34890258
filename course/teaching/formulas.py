"""Markdown as HTML whose formulas are drawn in, so that a page needs no script or network."""

import base64
import html
import io
import re

from matplotlib.font_manager import FontProperties
from matplotlib.image import imread
from matplotlib.mathtext import math_to_image
from nbconvert.filters import markdown2html_mistune

from course._plumbing.pages import render

DPI = 432  # sharp on a projector
FORMULA = re.compile(r"<pre.*?</pre>|<code.*?</code>|\$\$?([^$]+)\$\$?([,.:]?)", re.S)
LINK = re.compile(r"</?a\b[^>]*>")


def markdown(text: str) -> str:
    """Links become plain text, since one to another notebook would lead nowhere from here."""
    return FORMULA.sub(_drawn, LINK.sub("", markdown2html_mistune(text)))


def _drawn(match: re.Match[str]) -> str:
    if not (source := match[1]):  # code is left as it is
        return match[0]
    source, is_displayed = html.unescape(source), match[0].startswith("$$")
    # Mathtext draws a plain fraction small, as for a line of text.
    tex = source.replace(r"\frac", r"\dfrac") if is_displayed else source
    picture, font = io.BytesIO(), FontProperties(size=12, math_fontfamily="cm")
    depth = math_to_image(rf"${tex}\,$", picture, font, dpi=DPI, format="png")
    points = len(imread(io.BytesIO(picture.getvalue()))) * 72 / DPI
    return render(
        "formula.html",
        source=source,
        punctuation=match[2],
        png=base64.b64encode(picture.getvalue()).decode(),
        height=points / 11,  # in ems: a little larger than the text, since its strokes are thin
        depth=depth / 11,
        is_displayed=is_displayed,
    ).strip()
