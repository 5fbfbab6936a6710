"""Evidence for picks: reasons, score breakdowns, review highlights and taste summaries."""
