from support.concepts import model, pairs, texts  # noqa: F401  pytest finds fixtures by name
