"""What every service trains and evaluates with. Serving never imports it."""
