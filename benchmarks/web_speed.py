"""The page as a player meets it: start-up, a checker's response, and the engine's reply."""

import json
import shutil
import subprocess
import sys
import time
from tempfile import TemporaryDirectory

import numpy as np
import typer
from playwright.sync_api import Page, sync_playwright

# From the press of a checker to the frame that shows it, and each decision's round trip.
PROBE = """
localStorage["tdgammon.settings"] = '{"pace": "0", "tutor": true}';
performance.setResourceTimingBufferSize(1e5);
window.responses = [];
for (const type of ["pointerdown", "pointerup"]) addEventListener(type, (event) => {
  const done = () => responses.push(performance.now() - event.timeStamp);
  if (event.target.matches(".spot")) requestAnimationFrame(() => setTimeout(done));
}, true);
"""
REPLIES = """performance.getEntriesByType("resource")
  .filter((entry) => entry.name.includes("api/matches/")).map((entry) => entry.duration)"""


def play(page: Page, decisions: int) -> str:
    """Against the strongest level, with the tutor on."""
    page.evaluate("performance.clearResourceTimings(); responses.length = 0")
    ready = page.locator(".controls .primary:not(:disabled), .spot[tabindex]").first
    while len(page.evaluate(REPLIES)) < decisions:
        match ready.inner_html():
            case "":
                ready.dblclick()
            case "Try again":
                page.get_by_role("button", name="Do it anyway").click()
            case "Review":
                page.get_by_role("link", name="New game").click()
                page.get_by_role("button", name="Play", exact=True).wait_for()
            case _:
                ready.click()
    checker, reply = (np.quantile(page.evaluate(times), 0.95) for times in ("responses", REPLIES))
    return f"a checker responds in {checker:.0f} ms, and the engine in {reply:.0f} ms"


def main(decisions: int = 200) -> None:
    with sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.add_init_script(PROBE)
        serve = "-m", "tdgammon", "serve", "--no-browser", "--port", "0", "--folder", folder
        start = time.perf_counter()
        with subprocess.Popen([sys.executable, *serve], stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                page.goto(url := server.stdout.readline().split()[2].decode())
                page.get_by_role("button", name="Play", exact=True).click()
                page.locator(".spot[tabindex], .primary:enabled:text('Roll')").first.wait_for()
                print(
                    f"Playable after {time.perf_counter() - start:.1f} s. At the 95th percentile:"
                )
                print(f"  alone, {play(page, decisions)}")
                order = {"id": "4HPwATDgc/ABMA", "trials": 36**3}
                job = page.request.post(f"{url}api/rollouts", data=order).json()
                print(f"  beside a rollout, {play(page, decisions)}")
                assert not json.loads(page.request.get(f"{url}api/jobs/{job}").text())["done"]
            finally:
                server.terminate()


if __name__ == "__main__":
    typer.run(main)
