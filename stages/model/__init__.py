"""Asking a model for a summary.

`summary` writes the messages, with the page enclosed as data. The host's own `summarize` may
answer them. If not, `chat` sends them by the OpenAI-compatible or the Anthropic protocol, and
`errors` turns a refusal into a problem, which says how much would fit if the page was too long.
"""
