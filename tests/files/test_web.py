"""Files on web servers and fsspec's other file systems."""

import io

import fsspec
import pytest

import frazil as pl

pytestmark = pytest.mark.once


@pytest.mark.parametrize("prefix", ["", "/moved"])
def test_a_signed_url_is_sent_as_it_was_given(web, prefix):
    path = "/day%3D1/a%7E.csv?signature=a%2Fb%3d&x=c+d"
    web.refuse = lambda request: request.command == "HEAD" and 403
    assert pl.read_csv(web.url + prefix + path).item() == 1
    assert web.requests[-1].path == path


def test_what_a_request_cannot_hold_is_escaped(web):
    assert pl.read_csv(f"{web.url}/my é 5%.csv").item() == 1
    assert web.requests[-1].path == "/my%20%C3%A9%205%25.csv"


@pytest.mark.parametrize("has_tags", [True, False])
def test_two_versions_are_never_mixed(web, has_tags):
    def version(number):
        pl.DataFrame({"v": [number] * 4}).write_parquet(file := io.BytesIO(), row_group_size=1)
        return file.getvalue()

    def replace(column):
        web.content = second
        return column

    web.content, second, web.has_tags = version(1), version(2), has_tags
    watched = pl.col("v").map_batches(replace, pl.Int64, is_elementwise=True)
    query = pl.scan_parquet(f"{web.url}/a").select(watched)
    assert query.collect(n_threads=1)["v"].to_list() == [1] * 4
    assert query.collect()["v"].to_list() == [2] * 4


def test_a_file_that_grew_is_not_cut_to_the_size_that_fsspec_remembers(tmp_path):
    local = fsspec.filesystem("file")

    class Store(fsspec.AbstractFileSystem):
        protocol, root_marker = "store", "/"
        cat_file = staticmethod(local.cat_file)

        def ls(self, path, detail=True, **_):
            self.dircache[path] = self.dircache.get(path) or local.ls(path, detail=True)
            return self.dircache[path]

    fsspec.register_implementation("store", Store, clobber=True)
    for name in ("a.csv", "*.csv", ""):
        query = pl.scan_csv(f"store://{tmp_path}/{name}")
        for numbers in ([100], [123456, 789]):
            pl.DataFrame({"v": numbers}).write_csv(tmp_path / "a.csv")
            assert query.collect()["v"].to_list() == numbers
