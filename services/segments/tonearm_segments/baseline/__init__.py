"""The methods that sections are measured beside. Serving never imports them."""
