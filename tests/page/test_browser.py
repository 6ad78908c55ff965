"""The page in headless Chromium, driven by pointer and keyboard."""
import re

import browser
import harness
import pages
import traces
from pages import START_NS

MS = 10**6
ODD_NAMES = ["</script><script>document.title = 'ran'</script>", "<img src=x onerror=\"document.title = 'ran'\">",
             "<!--<script>", "it's \"quoted\" \\ &amp; ${x} @script@", "畳み込み層", "طبقة الالتفاف",
             "свёртка 🔥", "__proto__"]
NAMES = "#kernels tbody td:first-child"
SELECTED = "#kernels tr[aria-selected=true] td:first-child"
# From the top of the timeline, the middle of a lone queue's commands and of its host calls.
COMMANDS_Y, HOST_Y = 50, 98


def setUpModule():
    global chromium
    chromium = browser.Browser()


def tearDownModule():
    chromium.close()


def three_kernels():
    """100 ms: blur in the first 40, three short sharpens from 50, and a copy in the last 20."""
    trace = traces.Trace().process(program="paint")
    trace.command("blur", START_NS, 40 * MS, variant="radius=3", groups=(64, 32, 1), group_size=(8, 8, 1))
    for at in range(3):
        trace.command("sharpen", START_NS + (50 + 4 * at) * MS, (at + 1) * MS)
    trace.host("vkCreateComputePipelines", START_NS + 62 * MS, 17 * MS, name="late pipeline", tid=77)
    return trace.command("Copy", START_NS + 80 * MS, 20 * MS, kind="copy").end()


class PageCase(pages.TestCase):
    def open(self, trace, *options):
        self.page = self.make_page(trace, *options)
        chromium.open(self.page)

    def tearDown(self):
        self.assertEqual(chromium.errors(), [])
        self.assertEqual(chromium.requests(), [self.page.resolve().as_uri()])

    def place(self, share, y=COMMANDS_Y):
        """In the window, of a share of the time in view."""
        frame = chromium.evaluate("document.getElementById('timeline').getBoundingClientRect().toJSON()")
        titles = round(frame["width"] * 0.14)
        return frame["x"] + titles + share * (frame["width"] - titles), frame["y"] + y

    def pixel(self, share):
        return chromium.evaluate("""((canvas, x, y) => [...canvas.getContext('2d').getImageData(
            x - canvas.getBoundingClientRect().x, y, 1, 1).data])(document.getElementById('timeline'), ...arguments)""",
                                 self.place(share)[0], COMMANDS_Y + 15)

    def assert_view(self, start_ms, end_ms):
        units = {"s": 1e3, "ms": 1, "µs": 1e-3, "ns": 1e-6}
        shown = re.findall(r"([\d.]+) (\w+)", chromium.text("#range").replace("\u202f", ""))
        for (number, unit), expected in zip(shown, (start_ms, end_ms), strict=True):
            self.assertAlmostEqual(float(number) * units[unit], expected, delta=0.3, msg=shown)

    def tip(self, *place):
        chromium.point(self.place(*place))
        return chromium.texts("#tip div")


class Table(PageCase):
    def test_sorts_by_any_column(self):
        self.open(three_kernels())
        self.assertEqual(chromium.texts("#kernels tbody tr:first-child td")[:8],
                         ["blur radius=3", "dispatch", "60.6%", "40.0 ms", "1", "40.0 ms", "40.0 ms", "40.0 ms"])
        self.assertEqual(chromium.texts(NAMES), ["blur radius=3", "Copy", "sharpen"])
        chromium.click("#kernels th:nth-child(5) button")
        self.assertEqual(chromium.texts(NAMES)[0], "sharpen")
        chromium.click("#kernels th:first-child button")
        self.assertEqual(chromium.texts(NAMES), ["blur radius=3", "Copy", "sharpen"])
        chromium.press(browser.ENTER)
        self.assertEqual(chromium.texts(NAMES), ["sharpen", "Copy", "blur radius=3"])
        self.assertEqual(chromium.texts("#kernels th[aria-sort=descending]"), ["Name"])

    def test_searches_names_variants_and_kinds(self):
        self.open(three_kernels())
        chromium.press("/DISPATCH")
        self.assertEqual(chromium.texts(NAMES), ["blur radius=3", "sharpen"])
        self.assertEqual(chromium.text("#matches"), "2 of 3 rows, 69.7% of GPU time")
        chromium.press(" radius")
        self.assertEqual(chromium.texts(NAMES), ["blur radius=3"])
        chromium.press(".*")
        self.assertEqual(chromium.texts(NAMES), [])

    def test_selection_shows_the_histogram_and_dims_other_commands(self):
        self.open(three_kernels())
        self.assertEqual([self.pixel(share)[3] for share in (0.23, 0.43, 0.93)], [255, 0, 255])
        chromium.click("#kernels tbody tr:nth-child(2)")
        self.assertLess(self.pixel(0.23)[3], 100)
        self.assertEqual(self.pixel(0.93)[3], 255)
        chromium.press(browser.DOWN)
        self.assertEqual((chromium.text(SELECTED), chromium.text("#detail-name")), ("sharpen", "sharpen"))
        self.assertEqual(chromium.texts("#detail-times dd"),
                         ["1.00 ms", "2.00 ms", "2.00 ms", "3.00 ms", "3.00 ms", "6.00 ms"])
        frame = chromium.evaluate("document.getElementById('histogram').getBoundingClientRect().toJSON()")
        chromium.point((frame["right"] - 3, frame["y"] + 50))
        self.assertRegex(chromium.text("#tip div"), r"^1 command\n.* to 3.00 ms$")
        chromium.click("#longest")
        self.assertIn("sharpen · 3.00 ms", chromium.text("#picked"))
        chromium.press(browser.ESCAPE)
        self.assertEqual(chromium.texts(SELECTED), [])


class Timeline(PageCase):
    def test_pointing_describes_and_selects(self):
        self.open(three_kernels())
        self.assertEqual(chromium.text("#fidelity"), "5 commands, each drawn exactly")
        self.assertEqual(self.tip(0.2), ["blur", "40.0 ms (40,000,000 ns) at 0 ns", "radius=3", "64x32 groups of 8x8"])
        self.assertEqual(self.tip(0.45), [])
        self.assertEqual(self.tip(0.7, HOST_Y)[::2], ["vkCreateComputePipelines", "late pipeline"])
        chromium.point(self.place(0.9), button=0)
        self.assertEqual(chromium.text(SELECTED), "Copy")
        chromium.point(self.place(0.45), button=0)
        self.assertEqual(chromium.texts(SELECTED), [])

    def test_zooms_by_drag_and_wheel(self):
        self.open(three_kernels())
        chromium.point(self.place(0.5), self.place(0.6), self.place(0.7), button=0)
        self.assert_view(50, 70)
        self.assertIn("2.00 ms", self.tip(0.25)[1])
        chromium.wheel(self.place(0.25), -200)
        self.assert_view(52.5, 62.5)
        chromium.point(self.place(0.6), self.place(0.1), button=1)
        self.assert_view(57.5, 67.5)
        chromium.point(self.place(0.2, -10), button=0)
        self.assert_view(15, 25)
        chromium.click("#zoom-all")
        self.assert_view(0, 100)

    def test_works_by_keyboard(self):
        self.open(three_kernels())
        chromium.type("#timeline", "w")
        self.assert_view(25, 75)
        chromium.press("dddd")
        self.assert_view(50, 100)
        chromium.press("0nnnp")
        self.assertIn("sharpen · 1.00 ms", chromium.text("#picked"))

    def test_nanoseconds_survive_an_hour(self):
        late = START_NS + 3600 * 10**9 + 123_456_789
        trace = traces.Trace().process().command("early", START_NS, 50)
        self.open(trace.command("late", late, 7).command("last", late + 9, 3))
        chromium.type("#timeline", "nn")
        self.assertEqual(chromium.text("#picked").replace("\u202f", ""), "late · 7 ns (7 ns) at 3600.123456789 s")
        chromium.press("wwwwwwdddddddddddddddddddddddddddddddddddddddddddddddddddddd")
        self.assertEqual(chromium.text("#range").replace("\u202f", ""), "3600.123456781 s to 3600.123456801 s")
        self.assertEqual([self.pixel(share)[3] for share in (0.37, 0.43, 0.72, 0.8, 0.88)], [0, 255, 255, 0, 255])

    def test_a_finding_zooms_to_its_time(self):
        self.open(three_kernels())
        self.assertRegex(chromium.texts("#findings li:has(button)")[0], "19.0 ms.*vkCreateComputePipelines")
        chromium.click("#findings button")
        self.assert_view(61 - 19 / 4, 80 + 19 / 4)

    def test_says_when_it_shows_bins(self):
        self.open(self.long_trace(500_000))
        self.assertRegex(chromium.text("#fidelity"),
                         r"^500,000 commands in bins of \S+ µs, the longest [\d,]+ exactly")
        self.assertRegex("\n".join(self.tip(0.5)), r"^Mostly kernel_\w+\n[\d.]+% busy in a bin of")
        chromium.click("#kernels tbody tr:last-child")
        chromium.click("#longest")
        self.assertIn(f"{chromium.text(SELECTED)} · {chromium.texts('#detail-times dd')[4]}", chromium.text("#picked"))


class Cards(PageCase):
    def test_names_stay_text(self):
        trace = traces.Trace().process(program=ODD_NAMES[0], device=ODD_NAMES[1], host=ODD_NAMES[2])
        trace.record("queue", queue=0, name=ODD_NAMES[0]).record("loss", count=1, reason=ODD_NAMES[1])
        for at, name in enumerate([*ODD_NAMES, b"bad\xff\x1b\n" + "\u202e".encode()]):
            start = START_NS + at * 20 * MS
            trace.record("counter", name=name, unit=name, description=name).host(name, start + 10 * MS, 9 * MS)
            trace.command(name, start, (10 - at) * MS, labels=[name], counters={name: 1})
        self.open(trace)
        shown = [*ODD_NAMES, r"bad\xff\x1b\x0a\u202e"]
        self.assertEqual(chromium.texts(NAMES), shown)
        self.assertEqual(chromium.texts("#labels .clip"), shown)
        self.assertEqual(chromium.evaluate("[...document.getElementById('counter').options].map(one => one.text)"),
                         shown)
        self.assertIn(ODD_NAMES[1], chromium.text("#notes li"))
        self.assertIn(ODD_NAMES[3], chromium.text("#findings li"))
        self.assertEqual(self.tip(0.02, COMMANDS_Y + 16)[0], ODD_NAMES[0])
        chromium.type("#search", "込み")
        self.assertEqual(chromium.texts(NAMES), ["畳み込み層"])
        self.assertEqual(chromium.evaluate("[document.title, document.scripts.length, document.images.length]"),
                         [f"{ODD_NAMES[0]} · gpustamp", 2, 0])

    def test_the_policy_refuses_other_scripts(self):
        self.page = self.make_page(three_kernels())
        with self.page.open("a") as page:
            page.write("<script>document.body.remove()</script>")
        chromium.open(self.page)
        self.assertEqual(chromium.text("h1"), "paint")
        self.assertRegex("".join(chromium.errors()), "Content Security Policy")

    def test_sampled_counters_are_drawn_and_attributed(self):
        trace = three_kernels().record("counter", name="power", unit="watts")
        for at in range(20):
            trace.sample(START_NS + at * 5 * MS, 5 * MS, means={"power": 1500 if at < 8 else 70})
        self.open(trace)
        self.assertEqual(self.tip(0.2, HOST_Y + 40), ["power: 1.5k watts", "sampled: test, device 0"])
        self.assertEqual(chromium.texts("#counters td")[1:4], ["1,500", "–", "100.0% of its time"])
        self.assertIn("sampled mean", chromium.texts("#counter-about")[0])

    def test_samples_alone_get_a_timeline_with_the_most_telling_first(self):
        trace = traces.Trace().process(None).record("counter", name="used", unit="percent")
        for at in range(100):
            trace.sample(START_NS + at * MS, MS, {f"a{n}": 1 for n in range(20)}, {"used": 40.0 * (at < 3)})
        self.open(trace)
        self.assertEqual(self.tip(0.015, COMMANDS_Y - 10)[0], "used: 40.0%")
        self.assertIn("5 sampled counters are left off", chromium.text("#folds"))

    def test_labels_frames_and_counters(self):
        trace, now = traces.Trace().process(), START_NS
        for frame in range(10):
            now += 30 * MS if frame == 6 else 0
            trace.command("shade", now, 3 * MS, frame=frame, labels=["scene", "opaque"], counters={"loads": 2**60 + 1})
            trace.command("bloom", now + 3 * MS, MS, frame=frame, labels=["scene"],
                          counters={"stores": 5} if frame < 4 else None)
            now += 4 * MS
        self.open(trace)
        self.assertEqual(chromium.texts("#labels .node"),
                         ["scene20 commands40.0 ms100.0%", "opaque10 commands30.0 ms75.0%"])
        chromium.click("#labels summary")
        self.assertEqual(chromium.texts("#labels .clip"), ["scene"])
        self.assertEqual(chromium.texts("#counters td")[:2], ["shade", f"{10 * (2**60 + 1):,}"])
        chromium.type("#counter", "stores")
        self.assertEqual(chromium.texts("#counters td"), ["bloom", "20", "5", "4 of 10"])
        self.assertEqual(chromium.text("#frames-about"), "10 frames, median 4.00 ms")
        self.assertEqual(chromium.texts("#worst-frames button")[0], "Frame 6: 34.0 ms")
        chromium.click("#worst-frames button")
        self.assert_view(24 - 8.5, 58 + 8.5)
        height = chromium.evaluate("document.getElementById('timeline').clientHeight")
        self.assertEqual(self.tip(0.5, height - 20), ["Frame 6: 34.0 ms", "GPU busy 4.00 ms"])

    def test_an_empty_trace(self):
        self.open(traces.Trace().process().end())
        self.assertEqual(chromium.text("#nothing"), "There are no GPU commands to report.")
        self.assertEqual(chromium.texts("canvas, table"), [])

    def test_nothing_measured_and_records_lost(self):
        trace = traces.Trace().process().command("blur", START_NS, unmeasured="no timestamps on this queue")
        self.open(trace.host("vkQueueWaitIdle", START_NS, MS).record("loss", count=1234, reason="the disk was full"))
        self.assertIn("No command could be timed", chromium.text("#nothing"))
        self.assertEqual(chromium.texts("#headline .warning"), ["1", "1,234"])
        self.assertEqual(chromium.texts("#kernels td")[3:6], ["–", "1", "–"])
        self.assertRegex(chromium.text("#notes"), "no timestamps on this queue")
        self.assertRegex(chromium.text("#notes"), "the disk was full")

    def test_themes_and_narrow_windows(self):
        self.addCleanup(chromium.prefer, "light")
        self.addCleanup(chromium.resize, 1440, 1400)
        chromium.prefer("dark")
        chromium.resize(420, 900)
        self.open(three_kernels())
        background = "getComputedStyle(document.body).backgroundColor"
        self.assertEqual(chromium.evaluate(background), "rgb(15, 18, 24)")
        chromium.click("#theme")
        self.assertEqual(chromium.evaluate(background), "rgb(243, 244, 246)")
        self.assertLessEqual(chromium.evaluate("document.documentElement.scrollWidth"), 420)

    def test_a_real_program(self):
        run = self.run_program([harness.sample("render")], harness.Route.LAUNCHER, output=".gpustamp")
        self.open(run.trace)
        counts = zip(chromium.texts(f"{NAMES} bdi:not(.muted)"), chromium.texts("#kernels td:nth-child(5)"))
        self.assertEqual({name: int(count) for name, count in counts if name in run.names()}, run.names())
        self.assertEqual(chromium.text("#fidelity"), f"{len(run.commands())} commands, each drawn exactly")
