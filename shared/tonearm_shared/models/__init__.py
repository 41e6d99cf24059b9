"""Model folders, and the ONNX graphs in them."""
