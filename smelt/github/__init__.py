"""The pull-request bot: from a GitHub Actions event to one comment, annotations and outputs."""
