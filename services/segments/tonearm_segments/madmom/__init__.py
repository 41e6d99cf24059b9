"""madmom's trained networks, run through ONNX Runtime."""
