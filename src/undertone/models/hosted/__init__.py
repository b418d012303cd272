"""Language models behind OpenAI's or Anthropic's protocol."""
