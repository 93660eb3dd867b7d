import json
from dataclasses import dataclass

import pytest

from studio.cli import commands


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = commands.run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return run
