"""The mode `site`: a short walk of a site, for the passages that answer a prompt."""

from webstages.stages.site.values import Candidate, Candidates

__all__ = ["Candidate", "Candidates"]
