"""Text and tables as LaTeX. A user's text stays text."""

import pandas as pd

from undertone.report.rendering import cell

GREEK = {"α": "alpha", "γ": "gamma", "δ": "delta", "ρ": "rho", "σ": "sigma"}
SYMBOLS = {"±": "pm", "×": "times", "≤": "leq", "≥": "geq", "→": "rightarrow", "†": "dagger"}
ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"${sign}$" for sign in "<>|"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # or the \\ of the row before would take them
        **{sign: f"$\\{name}$" for sign, name in (GREEK | SYMBOLS).items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "\N{MINUS SIGN}": "$-$",
        "\N{EN DASH}": "--",
        "`": "'",
        "\n": " ",
        "\r": " ",
    }
)
PREAMBLE = r"% Needs \usepackage{booktabs,longtable}. Emoji and other scripts need LuaLaTeX."
LINE_CHARACTERS = 94  # that fit a line of an article at the table's size
WIDEST, GAP, MOST_KEYS = 25, 2, 3


def escape(text: str) -> str:
    """Return `text` so that LaTeX prints it as it is."""
    return text.translate(ESCAPES)


def longtable(rows: pd.DataFrame, caption: str) -> str:
    """Write a LaTeX table that fits the line, and may run over pages.

    Rows that are too wide come in parts, which repeat the first text columns.
    """
    cells = pd.DataFrame([list(rows), *rows.astype(object).map(cell).to_numpy().tolist()])
    words = cells.map(lambda text: max(map(len, text.split()), default=0)).max()
    widths = cells.map(len)[1:].max().fillna(0).combine(words, max).clip(upper=WIDEST) + GAP
    is_text = (rows.dtypes == "str").to_numpy()[:MOST_KEYS]
    keys = list(range(int(is_text.cumprod().sum()))) if widths.sum() > LINE_CHARACTERS else []
    parts = [list(keys)]
    for column in cells.columns[len(keys) :]:
        if widths[[*parts[-1], column]].sum() > LINE_CHARACTERS and parts[-1] != keys:
            parts.append(list(keys))
        parts[-1].append(column)
    captions = [caption, *["Further columns of the table before."] * (len(parts) - 1)]
    tables = (_part(cells[p], widths[p], text) for p, text in zip(parts, captions, strict=True))
    return "\n".join([PREAMBLE, *tables, ""])


def _part(cells: pd.DataFrame, widths: pd.Series, caption: str) -> str:
    header, *body = (
        " & ".join(rf"\raggedright {text}" for text in row) + r" \tabularnewline"
        for row in cells.map(escape).to_numpy()
    )
    shares = widths / max(widths.sum(), LINE_CHARACTERS)
    columns = "".join(rf"p{{\dimexpr {share:.3f}\linewidth-4pt}}" for share in shares)
    return "\n".join(
        [
            r"{\scriptsize\setlength{\tabcolsep}{2pt}",
            rf"\begin{{longtable}}{{{columns}}}",
            rf"\caption{{{escape(caption)}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
            *(r"\toprule", header, r"\midrule", r"\endhead"),
            *body,
            *(r"\bottomrule", r"\end{longtable}}"),
        ]
    )
