import pytest

from course.exercises import lab22


@pytest.fixture(autouse=True)
def project_seed_path(tmp_path, monkeypatch):
    """The seed of the learner's own task, which lesson 22 writes before its lab is checked."""
    path = tmp_path / "seed.txt"
    path.write_text("test task 0\n")  # its structure is a set
    monkeypatch.setattr(lab22, "SEED_PATH", path)
    return path
