from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def binary():
    """The command as `cargo test` built it."""
    return ROOT / "target/debug/silvics"
