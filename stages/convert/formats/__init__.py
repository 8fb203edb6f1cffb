"""One module or folder a format. Each loads its libraries when it is first needed."""
