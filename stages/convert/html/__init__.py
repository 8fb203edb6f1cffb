"""The HTML pipeline, one folder a step."""
