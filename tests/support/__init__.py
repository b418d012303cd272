from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample"
PRESETS = ROOT / "presets"
