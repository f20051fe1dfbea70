import json

import pytest


@pytest.fixture
def report(cli):
    def run(*arguments):
        result = cli("nli", *arguments, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    return run
