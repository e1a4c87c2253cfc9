"""--quick: the chosen detector teaches a small one on the user's imagery, and then examines it."""
