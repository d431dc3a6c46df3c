import pytest
from box import Box
from gate import Gate
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def box(tmp_path):
    return Box(tmp_path / "workspace")


@pytest.fixture
def gate(box):
    return Gate(box)
