"""The files here are named `check_*`, so that `make test` needs neither servers nor drivers."""

import pytest


@pytest.fixture(params=["postgres", "trino"])
def warehouse(request):
    yield from _warehouse(request.param)


@pytest.fixture(params=["postgres", "trino"], scope="module")
def shared_warehouse(request):
    yield from _warehouse(request.param)


@pytest.fixture
def postgres():
    yield from _warehouse("postgres")


@pytest.fixture
def trino():
    yield from _warehouse("trino")


def _warehouse(name):
    from tests.conformance import warehouses

    opened = getattr(warehouses, name.title())()
    yield opened
    opened.close()
