"""The published methods. Serving never imports them."""
