"""RisuAI's rows: their decorators, and how cards and our fields become them."""
