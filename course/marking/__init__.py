"""Written answers go out to markers as spreadsheets, and their marks come back."""
