"""From scores to effects, controls and evidence. Everything is paired by prompt."""
