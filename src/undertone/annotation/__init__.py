"""Rating and labelling texts with a model, and checking that the model can do it."""
