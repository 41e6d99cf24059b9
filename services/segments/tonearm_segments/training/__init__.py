"""What `tonearm train segments` and `tonearm evaluate segments` need, and serving does not."""
