"""Rules that are switched off for an entry."""

import sqlalchemy as sa

from studio.project.migrations.steps import create

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create("silences", entry_id=sa.Text, rule=sa.Text)
