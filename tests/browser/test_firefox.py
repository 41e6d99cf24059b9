from tests.browser.conftest import program
from tests.browser.firefox import firefox
from tests.processes import eventually


def test_the_main_path_works_in_firefox(server, enrolled, melody, write_wav, tmp_path):
    path = write_wav("melody.wav", melody)
    with firefox(program("firefox-esr", "firefox"), tmp_path) as tab:
        tab.open(server.url)
        tab.choose("#analyse-file", path)
        tab.expect("[aria-label='Song and films']", "Zither Story")
        tab.expect("#clicks:enabled")  # so the browser has decoded the file
        tab.click("#export-open")
        tab.click("dialog button", "Lab file")
        saved = tmp_path / "melody.lab"
        assert eventually(lambda: saved.exists() and saved.read_text()).startswith("0.0")

        tab.click("nav a", "Scan")
        tab.choose("#scan-file", path)
        tab.expect(".cues td", "Zither Tune")
        tab.click("nav a", "Catalog")
        tab.expect("#entries summary")
    assert tab.faults == []
