from numba.core import caching

from gems_app.compiling import compiled


def test_a_loop_compiles_where_no_folder_can_be_written(monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)

    @compiled
    def double(number):
        return 2 * number

    assert double(21) == 42
    assert double.stats.cache_path is None
