"""The interventions: other ways to ask a predictor, each compared with asking it plainly."""
