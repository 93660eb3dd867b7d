"""An export remembers its options. Values may now hold notes, which older releases would export."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("with_notes", "without_unused"):
        op.add_column("file_links", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
