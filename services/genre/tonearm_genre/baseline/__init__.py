"""The inputs of the published models: GTZAN's 57 features, and small spectrograms."""
