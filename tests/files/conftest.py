import pytest

import symbellman as sb


@pytest.fixture
def load(tmp_path):
    """Loads text as if it had been saved under that name."""

    def load(text, name="problem.yaml", encoding="utf-8", **options):
        (tmp_path / name).write_text(text, encoding=encoding, newline="")
        return sb.load(tmp_path / name, **options)

    return load
