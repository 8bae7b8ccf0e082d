import pytest

from projects import Project


@pytest.fixture
def project(tmp_path):
    return lambda text, **options: Project(tmp_path, text, **options)
