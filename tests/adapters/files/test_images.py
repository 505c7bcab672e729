import sys
from io import BytesIO

import pytest
from PIL import Image

from adapters.files.images import OVERLAP
from bot.domain.errors import Refusal
from tests.support.documents import image
from tests.support.reading import result_of


@pytest.mark.parametrize("inks", [["white"], ["black"], ["yellow"], ["white", "black"]], ids="+".join)
def test_writing_on_a_transparent_image_stands_out(inks):
    drawn, buffer = Image.new("RGBA", (64, 48)), BytesIO()
    for number, ink in enumerate(inks):
        drawn.paste(ink, (10, 10 + 10 * number, 50, 12 + 10 * number))
    drawn.save(buffer, "PNG")
    shown = Image.open(BytesIO(result_of("a.png", buffer.getvalue())[1])).convert("L")
    for number in range(len(inks)):
        assert abs(shown.getpixel((20, 10 + 10 * number)) - shown.getpixel((0, 0))) > 120


@pytest.mark.parametrize(("width", "height", "count"), [(400, 1900, 2), (800, 6000, 5), (1440, 3400, 3)])
def test_a_tall_screenshot_is_sliced_at_its_own_size(width, height, count):
    result, _ = result_of("a.png", image(width, height, mode="L"))
    assert [one.width for one in result.pictures] == [width] * count
    assert max(one.height for one in result.pictures) <= 1500
    assert sum(one.height for one in result.pictures) == height + OVERLAP * (count - 1)


def test_one_screen_of_a_phone_stays_one_picture():
    [picture] = result_of("a.png", image(1170, 2532, mode="L"))[0].pictures
    assert picture.height == 1500


def test_an_image_too_tall_for_its_slices_is_refused():
    with pytest.raises(Refusal, match="too tall"):
        result_of("a.png", image(50, 40_000))


def test_heic_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pi_heif", None)
    with pytest.raises(Refusal, match="`heic` extra"):
        result_of("IMG_1.HEIC", b"\0\0\0\x18ftypheic" + bytes(100))
