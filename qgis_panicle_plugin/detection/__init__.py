"""Detection: from tiles of imagery to one box for each panicle."""
