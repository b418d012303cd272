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
        "\n": " ",
        "\r": " ",
    }
)
PREAMBLE = r"% Needs \usepackage{booktabs,longtable}. Emoji and other scripts need LuaLaTeX."
LINE_CHARACTERS = 80  # that fit a line of an article at the table's size
NARROWEST, WIDEST = 5, 36


def escape(text: str) -> str:
    """Return `text` so that LaTeX prints it as it is."""
    return text.translate(ESCAPES)


def longtable(rows: pd.DataFrame, caption: str) -> str:
    """Return `rows` as a table with a `caption`, which fits the line and may run over pages."""
    cells = pd.DataFrame([list(rows), *rows.astype(object).map(cell).to_numpy().tolist()])
    header, *body = (
        " & ".join(rf"\raggedright {text}" for text in row) + r" \tabularnewline"
        for row in cells.map(escape).to_numpy()
    )
    words = cells.map(lambda text: max(map(len, text.split()), default=0)).max()
    widths = cells[1:].map(len).max().clip(NARROWEST, WIDEST).fillna(0).combine(words, max)
    is_narrow = widths.sum() <= LINE_CHARACTERS
    columns = "".join(
        rf"p{{\dimexpr {share:.3f}\linewidth-4pt}}"
        for share in (widths + 2) / max((widths + 2).sum(), LINE_CHARACTERS)
    )
    return "\n".join(
        [
            PREAMBLE,
            rf"{{\{'footnotesize' if is_narrow else 'scriptsize'}\setlength{{\tabcolsep}}{{2pt}}",
            rf"\begin{{longtable}}{{{columns}}}",
            rf"\caption{{{escape(caption)}}} \\",
            *(r"\toprule", header, r"\midrule", r"\endfirsthead"),
            *(r"\toprule", header, r"\midrule", r"\endhead"),
            *body,
            *(r"\bottomrule", r"\end{longtable}}", ""),
        ]
    )
