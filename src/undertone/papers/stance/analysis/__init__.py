"""From ratings and predictions to the statistics behind the claims."""
