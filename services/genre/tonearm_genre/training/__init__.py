"""What only training needs; the service imports none of it."""
