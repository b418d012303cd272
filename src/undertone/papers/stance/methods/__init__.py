"""The paper's interventions: ways to prompt a predictor, each compared with zero-shot."""
