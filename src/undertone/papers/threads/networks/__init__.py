"""The models that are trained on reply trees."""
