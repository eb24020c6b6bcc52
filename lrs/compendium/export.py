"""Figures and tables as the files that a paper needs."""

import io

import pandas as pd
from matplotlib.figure import Figure

# LaTeX's own signs, and the symbols of this field that pdflatex does not know.
_SIGNS = "&%$#_{}"
_SYMBOLS = dict(
    zip(
        "αβγδΓ≤≥≠≈∞→",
        "alpha beta gamma delta Gamma leq geq neq approx infty to".split(),  # noqa: SIM905
        strict=True,
    )
)
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in _SIGNS}
    | {symbol: f"$\\{name}$" for symbol, name in _SYMBOLS.items()}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # after a row's end they would be its options
    | {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "−": "$-$", "\n": " "}
)


def picture(figure: Figure, kind: str) -> bytes:
    """The figure as a "png" or "pdf" file whose bytes depend on the drawing alone."""
    file = io.BytesIO()
    undated = {"Software" if kind == "png" else "CreationDate": None}
    figure.savefig(file, format=kind, dpi=110, bbox_inches="tight", metadata=undated)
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

    frame = frame.rename_axis(
        index=lambda name: name and escaped(name), columns=lambda name: name and escaped(name)
    )
    style = frame.style.format(escaped, na_rep="").format_index(escaped)
    style = style.format_index(escaped, axis="columns")
    return (style.hide() if isinstance(frame.index, pd.RangeIndex) else style).to_latex(hrules=True)
