"""The welcome, the tour, the manual and the list of shortcuts."""
