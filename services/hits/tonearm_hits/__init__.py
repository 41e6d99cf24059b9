"""Chart rank of a release, with an interval and the reasons for it."""
