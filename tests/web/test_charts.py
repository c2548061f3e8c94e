"""The plots, read back from the screen against their own axes."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.web.browsing import pick

# BPFO of a 6205 at 1,797 rpm.
BPFO_HZ = 107.4


def axis(chart, name):
    """The value at a pixel, as a line through the tick labels."""
    expect(chart.locator(".area")).to_be_attached()
    ticks = chart.locator(f".axes text.{name}").evaluate_all(
        "(labels, name) => labels.map((label) => "
        "[label.previousSibling.getAttribute(name + 1), label.textContent])",
        name,
    )
    pixels, values = np.array(
        [[at, text.replace("\N{MINUS SIGN}", "-")] for at, text in ticks], float
    ).T
    return np.poly1d(np.polyfit(pixels, values, 1))


def shown(chart, name):
    size = float(chart.locator(".area").get_attribute("width" if name == "x" else "height"))
    return sorted(axis(chart, name)([0, size]))


def drawn(chart, selector):
    """The first polyline under `selector`, as x + iy in the axes' units."""
    points = chart.locator(f"{selector} polyline").first.get_attribute("points").split()
    x, y = np.array([point.split(",") for point in points], float).T
    return axis(chart, "x")(x) + 1j * axis(chart, "y")(y)


def on_screen(chart, share):
    chart.scroll_into_view_if_needed()
    box = chart.locator(".axes rect").bounding_box()
    return box["x"] + share * box["width"], box["y"] + box["height"] / 2


def drag(page, chart, start, end):
    page.mouse.move(*on_screen(chart, start))
    page.mouse.down()
    page.mouse.move(*on_screen(chart, end))
    page.mouse.up()


def test_the_outer_race_marker_stands_on_its_line(page):
    pick(page, "bearing-outer-race")
    chart = page.locator("#envelope")
    expect(chart.locator(".axes .title").first).to_have_text("Frequency (Hz)")
    spectrum = drawn(chart, ".signal")
    near = spectrum[spectrum.real < 1.5 * BPFO_HZ]
    marker = chart.locator(".outer_race .found line").first
    assert near[near.imag.argmax()].real == pytest.approx(BPFO_HZ, rel=0.02)
    assert axis(chart, "x")(float(marker.get_attribute("x1"))) == pytest.approx(BPFO_HZ, rel=0.02)
    expect(chart.locator(".inner_race .found")).to_have_count(0)

    page.mouse.move(*on_screen(chart, BPFO_HZ / shown(chart, "x")[1]))
    hz, _ = chart.locator("output").inner_text().split(" Hz")
    assert float(hz) == pytest.approx(BPFO_HZ, rel=0.02)

    chart.get_by_label("Outer race").uncheck()
    expect(chart.locator(".markers.outer_race")).to_have_count(0)


def test_dragging_keys_and_buttons_zoom_and_pan(page):
    pick(page, "bearing-outer-race")
    chart = page.locator("#waveform")

    def shows(start_s, end_s):
        assert shown(chart, "x") == pytest.approx([start_s, end_s], abs=0.01)

    shows(0, 1.28)
    drag(page, chart, 0.25, 0.5)
    shows(0.32, 0.64)
    page.keyboard.down("Shift")
    drag(page, chart, 0.75, 0.25)
    page.keyboard.up("Shift")
    shows(0.48, 0.8)
    page.keyboard.press("-")
    shows(0.32, 0.96)
    for _ in range(5):
        page.keyboard.press("ArrowLeft")
    shows(0, 0.64)
    page.mouse.dblclick(*on_screen(chart, 0.5))
    shows(0, 1.28)
    chart.get_by_label("Zoom in").click()
    shows(0.32, 0.96)
    chart.get_by_label("Reset zoom").click()
    shows(0, 1.28)
    page.mouse.move(*on_screen(chart, 0))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    expect(chart.locator(".axes text.x").last).to_have_text("1")
    shows(0, 1.28 / 1.2)


def test_the_orbit_keeps_equal_axes_through_zoom_and_resize(page):
    pick(page, "orbit-unbalance")
    chart = page.locator("#orbit-plot")
    per_pixel = axis(chart, "x")[1]
    assert axis(chart, "y")[1] == pytest.approx(-per_pixel)
    chart.get_by_label("Zoom in").click()
    assert [axis(chart, "x")[1], -axis(chart, "y")[1]] == pytest.approx([per_pixel / 2] * 2)
    width = chart.locator(".area").get_attribute("width")
    page.set_viewport_size({"width": 700, "height": 900})
    expect(chart.locator(".area")).not_to_have_attribute("width", width)
    assert axis(chart, "y")[1] == pytest.approx(-axis(chart, "x")[1])


def test_the_orbit_shows_its_size_direction_keyphasor_construction_and_image(page):
    # Circles of radius 75 um anticlockwise and 25 um clockwise: half-axes of 100 and 50.
    answer = pick(page, "orbit-unbalance")
    chart = page.locator("#orbit-plot")
    radii = np.abs(drawn(chart, ".line.curve"))
    assert [radii.min(), radii.max()] == pytest.approx([50, 100], rel=0.02)
    assert np.abs(np.diff(drawn(chart, ".line.construction"))) == pytest.approx([200], rel=0.02)
    expect(chart.locator(".legend")).to_contain_text("C = 0.")

    to_x, to_y = axis(chart, "x"), axis(chart, "y")
    arrows = chart.locator(".arrows path").evaluate_all(
        "paths => paths.map((path) => path.transform.baseVal.consolidate().matrix)"
        ".map(({ a, b, e, f }) => [a, b, e, f])"
    )
    turning = [(complex(a, -b) / complex(to_x(e), to_y(f))).imag for a, b, e, f in arrows]
    assert min(turning) > 0

    dot, keyphasor = chart.locator(".dots.keyphasor circle"), answer["plots"]["keyphasor"]
    assert [to_x(float(dot.get_attribute("cx")))] == pytest.approx(keyphasor["x"])
    assert [to_y(float(dot.get_attribute("cy")))] == pytest.approx(keyphasor["y"])

    pixels = page.locator("#image").evaluate(
        "canvas => [...canvas.getContext('2d').getImageData(0, 0, 32, 32).data]"
    )
    assert np.reshape(pixels, (32, 32, 4))[..., 0].tolist() == answer["plots"]["image"]


def test_the_full_spectrum_puts_whirl_forward_of_zero(page):
    pick(page, "orbit-whirl")
    chart = page.locator("#spectrum")
    expect(chart).to_contain_text("Peak to peak (µm)")
    spectrum = drawn(chart, ".signal")
    below_1x = spectrum[np.abs(spectrum.real) < 0.8]
    peak = below_1x[below_1x.imag.argmax()]
    assert [peak.real, peak.imag] == pytest.approx([0.43, 64], rel=0.05)
    expect(chart.locator(".names")).to_contain_text("0.43X")
