"""The questions that users ask of their own data: each one's function, answers and figures."""
