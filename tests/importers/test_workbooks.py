import pytest

from tests.workbooks import make_ods, make_xlsx

ROWS = [["Title", "Year", "Rating"], ["Heat", 1995, 4.5], [300, 2007, 3]]


@pytest.mark.parametrize(
    ("name", "content"),
    [("films.xlsx", make_xlsx([["Notes"]], ROWS)), ("films.ods", make_ods(ROWS))],
    ids=["xlsx", "ods"],
)
def test_workbook_is_imported(client, read_interactions, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    preview = client.upload_file(tmp_path / name)
    assert ("S1" in preview) == name.endswith(".xlsx")
    client.click_button("Import")
    stars = {item.title: item.stars for item in read_interactions("films").values()}
    assert stars == {"Heat": 4.5, "300": 3}
