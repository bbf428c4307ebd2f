"""`frazil.install()`, the processes that it reaches, and what libraries find under it."""

import textwrap

import polars
import pytest
from interpreters import python

import frazil as pl


def printed(source, folder, *before):
    (folder / "program.py").write_text(textwrap.dedent(source))
    done = python(*before, "program.py", folder=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_install_gives_frazil_under_polars_names(tmp_path):
    source = """
        import importlib.metadata, pickle, frazil
        frazil.install()
        frazil.install()
        import polars
        from polars._utils.wrap import wrap_df, wrap_ldf
        from polars.datatypes._parse import parse_into_dtype
        rows = polars.DataFrame({"a": [1]})
        print(polars.DataFrame is frazil.DataFrame, type(rows).__module__)
        print(importlib.metadata.version("polars"), parse_into_dtype(int))
        print(wrap_df(rows._df).equals(wrap_ldf(rows.lazy()._ldf).collect()))
        open("rows", "wb").write(pickle.dumps(rows))
    """
    assert printed(source, tmp_path) == ["True", "polars.dataframe.frame", "2.2.0", "Int64", "True"]
    import pickle

    assert type(pickle.loads((tmp_path / "rows").read_bytes())) is pl.DataFrame


def test_install_refuses_once_polars_is_loaded():
    assert polars.DataFrame is not pl.DataFrame
    with pytest.raises(RuntimeError, match="already imported"):
        pl.install()


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_children_get_frazil_too(tmp_path, method):
    source = f"""
        import multiprocessing, subprocess, sys
        import polars as pl

        def doubled(rows):
            return rows * 2, hasattr(pl, "install")

        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                rows, is_frazil = pool.apply(doubled, [pl.DataFrame({{"a": [4]}})])
            print(rows.item(), is_frazil, flush=True)
            subprocess.run([sys.executable, "-c", "import polars; print(hasattr(polars, 'install'))"])
    """
    assert printed(source, tmp_path, "-m", "frazil") == ["8", "True", "True"]


def test_a_function_of_the_schema_waits_for_the_plan():
    seen = []

    def doubled(rows, schema):
        seen.append(schema.names())
        return rows.select(pl.col(schema.names()[0]) * 2)

    query = pl.LazyFrame({"a": [1, 2]}).pipe_with_schema(doubled)
    assert seen == []
    assert query.collect()["a"].to_list() == [2, 4]
    assert seen[0] == ["a"]
