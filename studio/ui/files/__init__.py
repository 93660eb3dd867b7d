"""Projects, imports and exports, as the window asks for them."""
