"""Finds installed fonts for the characters of users' names that the default font lacks."""

from collections.abc import Iterable
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager

# Matplotlib's own fonts. The first draws a box for each character, and the others are for formulas.
NOT_FOR_TEXT = ("Last Resort", "STIX", "cm", "DejaVu Sans Display", "DejaVu Serif Display")


def fallback_families(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """Choose fonts for what the default one cannot draw, and give the characters that none has."""
    characters = {character for text in texts for character in text if character.isprintable()}
    if not (missing := characters - _drawn_by(FontProperties(), characters)):
        return [], set()
    has = {name: _drawn_by(FontProperties(family=[name]), missing) for name in _installed()}
    families = []
    while gains := {name: len(drawn & missing) for name, drawn in has.items() if drawn & missing}:
        families.append(best := max(gains, key=gains.__getitem__))
        missing -= has[best]
    return families, missing


def _drawn_by(properties: FontProperties, characters: set[str]) -> set[str]:
    font = font_manager.get_font(font_manager.findfont(properties))
    return {character for character in characters if font.get_char_index(ord(character))}


def _installed() -> list[str]:
    """List the families, sans-serif ones first. Matplotlib's cached list lacks any new font."""
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # a damaged file, or a font of bitmaps
            fontManager.addfont(path)
    names = {font.name for font in fontManager.ttflist if not font.name.startswith(NOT_FOR_TEXT)}
    return sorted(names, key=lambda name: ("Sans" not in name, "Mono" in name, name))
