"""Single photos: where each was taken, what it covers, and its panicles."""
