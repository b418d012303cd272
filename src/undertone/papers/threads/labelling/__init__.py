"""The annotation layer (CaSiRe): two labellers, their calibration and their controls."""
