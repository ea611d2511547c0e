"""Remakes docs/lesson.png, a screenshot of a lesson at work: python docs/pictures.py"""

import sys
import sysconfig
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).resolve().parent


def main() -> None:
    sys.path.insert(0, str(DOCS.parent / "tests"))
    import browser

    command = Path(sysconfig.get_path("scripts"), "perceptron-course")
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.jupyter([command, "lab", folder]) as server,
        browser.page(1040, 830) as tab,
    ):
        browser.open_notebook(tab, server, "04-sar-forced/04-sar-forced.ipynb")
        tab.keyboard.press("ControlOrMeta+b")  # folds the file browser away
        cells = tab.locator(".jp-CodeCell")
        machine = cells.filter(has_text="widgets.sar_machine(").first
        for cell in (cells.first, machine):
            browser.run_cell(cell)
        for label in ["Teach 10"] * 4 + ["Show A", "Teach as A"]:
            machine.get_by_role("button", name=label).click()
        machine.get_by_text("Tick 41").wait_for()
        machine.locator(".picture img").evaluate("image => image.decode()")
        machine.evaluate("cell => cell.scrollIntoView({ block: 'end' })")
        tab.mouse.move(0, 0)
        shot = Image.open(BytesIO(tab.screenshot())).convert("RGB")
    shot.quantize(128, Image.Quantize.FASTOCTREE).save(DOCS / "lesson.png", optimize=True)


if __name__ == "__main__":
    main()
