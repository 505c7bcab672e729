import pytest


@pytest.fixture(params=["slack", "matrix"])
def chat(request):
    return request.getfixturevalue(f"{request.param}_chat")
