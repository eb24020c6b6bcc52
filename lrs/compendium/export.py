"""Figures and tables as the files that a paper needs."""

import io
import re

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

# LaTeX's own signs, and the symbols of this field that pdflatex does not know.
_SIGNS = "&%$#_{}"
_SYMBOLS = "α alpha β beta γ gamma δ delta Γ Gamma ≤ leq ≥ geq ≠ neq ≈ approx ∞ infty → to"
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in _SIGNS}
    | {symbol: f"$\\{name}$" for symbol, name in re.findall(r"(\S) (\w+)", _SYMBOLS)}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # after a row's end they would be its options
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "−": "$-$", "\n": " "}
)


def picture(figure: Figure, kind: str) -> bytes:
    """The figure as a "png" or "pdf" file whose bytes depend on the drawing alone."""
    file, undated = io.BytesIO(), {"Software" if kind == "png" else "CreationDate": None}
    # Laying it out once for both kinds spares most of the cost of saving.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    with rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        box = figure.get_tightbbox().padded(0.1)
        figure.savefig(file, format=kind, dpi=110, bbox_inches=box, metadata=undated)
    return file.getvalue()


def latex(frame: pd.DataFrame) -> str:
    r"""The frame as a `tabular` for the package booktabs. All of its text stays text.

    >>> print(latex(pd.DataFrame({"γ_C": [0.5]}, ["R&D"])))
    \begin{tabular}{lr}
    \toprule
     & $\gamma$\_C \\
    \midrule
    R\&D & 0.5 \\
    \bottomrule
    \end{tabular}
    <BLANKLINE>
    """

    def escaped(cell: object) -> str:
        return (f"{cell:.6g}" if isinstance(cell, float) else str(cell)).translate(_ESCAPES)

    style = frame.style.format(escaped, na_rep="")
    for axis in ("index", "columns"):
        style.format_index(escaped, axis).format_index_names(escaped, axis)
    return (style.hide() if isinstance(frame.index, pd.RangeIndex) else style).to_latex(hrules=True)
