"""Adding, learning and merging memories."""
