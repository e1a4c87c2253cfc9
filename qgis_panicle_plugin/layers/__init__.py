"""The vector layers and tables that users give and get."""
