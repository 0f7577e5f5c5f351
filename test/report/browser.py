#!/usr/bin/python3
"""Opens reports in headless Chromium, and prints TAP. The PG* variables name the server."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

HOSTILE = """</title></bdi><script>document.title='run'</script><img src=x onerror="a"> &amp; 北京"""
LITERAL = f"$text${HOSTILE}$text$"
NAME = "<script>a_column_with_a_very_long_name</script>"
QUOTED = f'"{NAME}"'
TERMS = """SELECT id, repeat('w', 1 + i % 50) || abs(hashint4(id * 9 + i) % 40) AS feature
           FROM generate_series(1, 300) id, generate_series(1, 9) i"""
MODELS = {
    "rank 200": f"nnmf.fit($${TERMS}$$, 200, NULL, '{{\"max_iterations\": 5}}')",
    "rank 20": f"nnmf.fit($${TERMS}$$, 20)",
    "images": "nnmf.from_basis('SELECT 1, ARRAY[[0,0,4],[2,0,0]]')",
    "hostile": f"""nnmf.fit($$SELECT i, {LITERAL} AS feature, {LITERAL} || i AS label
                              FROM generate_series(1, 2) i$$, NULL, 'centroid')""",
    "stop words": f"""nnmf.fit($$SELECT 1, 'word'$$, 1, NULL,
                               jsonb_build_object('stop_words', ARRAY[{LITERAL}]))""",
}
ROWS = f"""$$SELECT i, {LITERAL} || repeat(' word' || i % 3, 2) AS body,
                    repeat('long_label_', 5) || abs(hashint4(i) % 3) AS label,
                    date '2025-01-01' + i AS day FROM generate_series(1, 90) i$$"""
PAGES = {name: f"report({model})" for name, model in MODELS.items()} | {
    "topics": f"""report_on(nnmf.fit('SELECT i, body FROM (' || {ROWS} || ') r', 3, 'mixture'),
                            {ROWS}, jsonb_build_object('time', 'day', 'title', {LITERAL}))""",
    "facets": f"""report_on(nnmf.fit('SELECT i, body FROM (' || {ROWS} || ') r', 3, 'mixture'),
                            $$SELECT i, body, i % 3 * 1e6 + i AS {QUOTED},
                                     {LITERAL} || i % 3 AS product FROM ($$ || {ROWS} || ') r',
                            jsonb_build_object('by', 'product', 'measure', {NAME!r}))""",
    "router": f"""report_on(nnmf.fit('SELECT i, body, label FROM (' || {ROWS} || ') r'),
                            {ROWS}, '{{"time": "day"}}')""",
}

# The lowest contrast of any text with the page, a card or a bar, as WCAG defines it.
CONTRAST = """
const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v < 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
const styles = query => [...document.querySelectorAll(query)].map(e => getComputedStyle(e));
const page = light(styles('body')[0].backgroundColor);
const grounds = [page, light(styles('article')[0].backgroundColor)];
const worst = (query, grounds) => Math.min(...styles(query).map(s => light(s.color))
    .flatMap(ink => grounds.map(ground => Math.max(ink / ground, ground / ink))));
const bars = styles('li').slice(0, 1).map(s => light(s.backgroundImage.match(/rgb\\(.*?\\)/)[0]));
const texts = worst('h1, h3 *, h4, p, a, dt, dd, td, th, blockquote, li *', grounds);
return [page, Math.min(texts, worst('li *', bars))]"""

PIXELS = """
const image = document.images[0], canvas = new OffscreenCanvas(3, 2).getContext('2d');
canvas.drawImage(image, 0, 0);
return [image.naturalHeight, image.naturalWidth,
        ...canvas.getImageData(0, 0, 3, 2).data.filter((_, i) => i % 4 == 0)]"""

results = []


def check(passed, description):
    results.append(passed)
    print(f"{'ok' if passed else 'not ok'} {len(results)} - {description}")


def page_of(call):
    setup = "SET client_min_messages = error; BEGIN; CREATE EXTENSION nnmf"
    command = ["psql", "-XAtq", "-c", setup, "-c", f"SELECT nnmf.{call}"]
    return subprocess.check_output(command)


def show(browser, name, width=1200, scheme="light"):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", media)
    browser.get((folder / f"{name}.html").as_uri())
    return browser.execute_script


def check_layout(browser, name):
    for width, scheme in (320, "dark"), (1200, "light"):
        run = show(browser, name, width, scheme)
        page, contrast = run(CONTRAST)
        case = f"{name}, {width} wide, {scheme}"
        root = "document.documentElement"
        check(run(f"return {root}.scrollWidth <= {root}.clientWidth"), f"{case}: it fits")
        check((page < 0.5) == (scheme == "dark") and contrast >= 4.5, f"{case}: it is legible")
    loaded = run("return performance.getEntriesByType('resource').length + document.scripts.length")
    check(loaded == 0 and not browser.get_log("browser"), f"{name}: no script, request or fault")


def find_driver():
    """A stub for a snap is on the path, but does not run."""
    driver = shutil.which("chromedriver")
    if not driver or subprocess.run([driver, "--version"], capture_output=True).returncode != 0:
        print("1..0 # SKIP no working chromedriver is installed")
        sys.exit()
    return driver


driver = find_driver()
with tempfile.TemporaryDirectory() as temporary:
    folder = Path(temporary)
    for name, call in PAGES.items():
        (folder / f"{name}.html").write_bytes(page_of(call))

    options = webdriver.ChromeOptions()
    for argument in "--headless", "--no-sandbox", "--disable-dev-shm-usage":
        options.add_argument(argument)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
    with webdriver.Chrome(service=Service(driver), options=options) as browser:
        for name in PAGES:
            check_layout(browser, name)
        run = show(browser, "rank 200")
        check(run("return document.querySelectorAll('article').length") == 200, "200 cards")
        texts = "return [...document.querySelectorAll('article bdi')].map(e => e.textContent)"
        expected = [HOSTILE + "1", HOSTILE, HOSTILE + "2", HOSTILE]
        check(show(browser, "hostile")(texts) == expected, "words and labels stay text")
        check(show(browser, "topics")("return document.title") == HOSTILE, "a title stays text")
        quote = show(browser, "router")("return document.querySelector('blockquote').textContent")
        check(quote.startswith(HOSTILE), "an example stays text")
        group = show(browser, "facets")("return document.querySelector('.group h4').textContent")
        check(group == HOSTILE + "0", "a group stays text")
        pixels = show(browser, "images")(PIXELS)
        check(pixels == [2, 3, 255, 255, 0, 128, 255, 255], "an image is upright and true")

print(f"1..{len(results)}")
