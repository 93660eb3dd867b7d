"""What every host must answer about a chat, and the pieces that hosts share."""
