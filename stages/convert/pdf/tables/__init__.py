"""Tables: from their rules where they have them, and else from how their words line up."""
