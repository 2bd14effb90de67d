from tests.docs.reference import PAGE, page
from tests.docs.stub import STUB, stub


def test_the_reference_is_current():
    assert PAGE.read_text() == page(), "run python -m tests.docs.reference"


def test_the_stub_is_current():
    assert STUB.read_text() == stub(), "run python -m tests.docs.stub"
