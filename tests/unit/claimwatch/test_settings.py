import pytest

from claimwatch import ClaimwatchError, Settings


def test_flag_overrides_environment_variable_which_overrides_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claimwatch.toml").write_text("threads = 1\nport = 1\npartitions = 1\n")
    monkeypatch.setenv("CLAIMWATCH_PORT", "2")
    monkeypatch.setenv("CLAIMWATCH_PARTITIONS", "2")
    settings = Settings.load(partitions=3)
    assert (settings.threads, settings.port, settings.partitions) == (1, 2, 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [("treads = 1", "treads: no such setting"), ("threads = -1", "threads"), ("threads = ", "not valid TOML")],
)
def test_invalid_settings_file_raises_with_cause(tmp_path, monkeypatch, content, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "claimwatch.toml").write_text(content)
    with pytest.raises(ClaimwatchError, match=message):
        Settings.load()
