"""The guided dialog that bakes an arc."""
