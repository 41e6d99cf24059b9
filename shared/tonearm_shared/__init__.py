"""What the gateway and every service share."""
