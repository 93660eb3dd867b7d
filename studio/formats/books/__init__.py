"""Lorebooks as JSON, and what every format shares in reading and writing one."""
