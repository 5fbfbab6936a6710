"""Writers that export a user's data: Docent's CSV, Letterboxd's CSV and a ZIP archive."""
