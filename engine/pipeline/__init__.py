"""End-to-end recommendation: for one user, for a group, and by the MovieTweeters baseline."""
