"""Character cards as JSON, PNG, WebP and CHARX."""
