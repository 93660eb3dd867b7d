"""Earlier versions, snapshots and deleted things."""
