"""smelt derives what SQL models guarantee, says what a change shifts, and runs them."""
