"""A trial's answer: statistics, figures, the map, and the page that holds them."""
