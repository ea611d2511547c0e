"""From a key press on a slider to new pixels in Chromium, against `ipywidgets.interact`.

    python benchmarks/widgets.py [WIDGET ...]

Each widget is timed on the slider that costs it most, beside two uses of `interact`. One has the
same slider, computes the same values, and draws the same figure from scratch. The other draws two
plain panels, as a lecturer would write it. The three take turns in the one server that
`perceptron-course lab` starts; medians are printed.
"""

import json
import sys
import sysconfig
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

from perceptron_lib import widgets

HERE = Path(__file__).resolve().parent
MOVES = 14

# Resolves when the browser has decoded a new picture in the cell and is about to paint it.
TIME_A_KEY = """async (cell, [label, key]) => {
  const picture = () => cell.querySelector(".jp-OutputArea img");
  const [old, oldSource] = [picture(), picture()?.src];
  const slider = [...cell.querySelectorAll(".widget-slider")]
    .find((slider) => slider.querySelector("label").textContent === label);
  const target = slider?.querySelector("[role=slider]") ?? cell;
  const changed = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`no new picture after ${key.key} on "${label}"`)), 20000);
    const watch = new MutationObserver(() => {
      const now = picture();
      if (now?.src && (now !== old || now.src !== oldSource)) resolve(watch.disconnect());
    });
    watch.observe(cell, { subtree: true, childList: true, attributeFilter: ["src"] });
  });
  const start = performance.now();
  target.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
  await changed;
  await picture().decode();
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def costliest_walk(widget: Any) -> tuple[str, list[str]]:
    """In the kernel: the slowest slider, and arrow keys of which each changes the picture."""
    walks = []
    for slider in widget.settings + widget.buttons:
        if not hasattr(slider, "step"):
            continue
        start = slider.value
        for sign, keys in ((1, ("ArrowRight", "ArrowLeft")), (-1, ("ArrowLeft", "ArrowRight"))):
            seconds = []
            while len(seconds) < MOVES // 2:
                frame, clock = widget.screen.frame, time.perf_counter()
                slider.value += sign * slider.step
                if widget.screen.frame == frame:
                    break
                seconds.append(time.perf_counter() - clock)
            slider.value = start
            if seconds:
                there_and_back = [key for key in keys for _ in seconds]
                walks.append(
                    (median(seconds), slider.description, (there_and_back * MOVES)[:MOVES])
                )
                break
    return max(walks)[1:]


def show_baseline(name: str) -> str:
    """In the kernel: the widget's own drawing code under `interact`. Returns the slider's label."""
    import ipywidgets
    from IPython.display import HTML, display
    from matplotlib.figure import Figure

    label, keys = costliest_walk(getattr(widgets, name)())
    print(json.dumps([label, keys]))
    twin = getattr(widgets, name)()
    controls = twin.settings + twin.buttons
    control = next(control for control in controls if control.description == label)
    slider = type(control)(control.value, min=control.min, max=control.max, step=control.step)
    slider.description = label
    for own in controls:  # so that the twin sends no frames of its own
        own.unobserve_all()
        own.close()

    def redraw(value: float) -> None:
        control.value = value
        twin.changed(control)
        twin.figure = Figure(twin.figure.get_size_inches(), dpi=twin.figure.dpi)
        twin.scene()
        caption = twin.draw()
        display(twin.figure, HTML(caption))

    ipywidgets.interact(redraw, value=slider)
    return label


def show_two_panels(label: str) -> None:
    """In the kernel: a line in one panel and points in the other, under `interact`."""
    import ipywidgets
    import numpy as np
    from matplotlib import pyplot

    def redraw(value: int) -> None:
        x = np.linspace(-1, 1, 50)
        _, (left, right) = pyplot.subplots(1, 2, figsize=(8.6, 3.2))
        left.plot(x, np.tanh(value * x))
        right.scatter(x, np.sin(value * x))
        pyplot.show()

    ipywidgets.interact(redraw, value=ipywidgets.IntSlider(20, max=40, description=label))


def main(names: list[str]) -> None:
    sys.path.insert(0, str(HERE.parent / "tests"))
    import browser

    def run(cell: Any) -> float:
        """Seconds from Ctrl+Enter to the cell's picture."""
        cell.locator(".cm-content").click()
        key = {"key": "Enter", "keyCode": 13, "ctrlKey": True}
        return float(cell.evaluate(TIME_A_KEY, ["", key])) / 1000

    def press(cell: Any, label: str, key: str) -> float:
        tab.wait_for_timeout(60)  # until the kernel has reported that it is idle
        return float(cell.evaluate(TIME_A_KEY, [label, {"key": key}]))

    command = [Path(sysconfig.get_path("scripts"), "perceptron-course"), "lab", "."]
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.jupyter(command, Path(folder), {"PYTHONPATH": str(HERE)}) as server,
        browser.page(height=1900) as tab,
    ):
        browser.write_notebook(
            Path(folder, "bench.ipynb"),
            "import widgets as bench\n"
            f"name = {['neuron', *names]}[turn := globals().get('turn', -1) + 1]\n"
            "getattr(bench.widgets, name)()",
            "%matplotlib inline\nlabel = bench.show_baseline(name)",
            "bench.show_two_panels(label)",
        )
        browser.open_notebook(tab, server, "bench.ipynb")
        cells = ours, baseline, two_panels = tab.locator(".jp-CodeCell").all()
        print(f"The first widget of a kernel, which imports matplotlib: {run(ours):.1f} s.\n")
        print("| widget | slider | ours, ms | the same figure | two panels | first picture, s |")
        print("|---|---|--:|--:|--:|--:|")
        for name in names:
            first = run(ours)
            run(baseline)
            run(two_panels)
            label, keys = json.loads(baseline.locator(".jp-RenderedText").first.inner_text())
            times = [[press(cell, label, key) for cell in cells] for key in keys]
            fast, *slow = map(median, zip(*times, strict=True))
            rivals = " | ".join(f"{ms:.0f} ms, {ms / fast:.1f}×" for ms in slow)
            figures = f"{fast:.0f} | {rivals} | {first:.1f}"
            print(f"| `{name}` | {label} | {figures} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or widgets.__all__)
