import pytest

from tetradic_plugins.tables import delimited


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(params=["small", "large"])
def either_parser(request, monkeypatch):
    """Runs a test as for a small file, and as for one of many blocks."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "SMALL_BYTES", 0)
        monkeypatch.setattr(delimited, "BLOCK_BYTES", 700)
