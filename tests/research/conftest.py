import joblib
import pytest


@pytest.fixture(scope="module", autouse=True)
def one_process():
    """On so little data, starting workers would take longer than the work."""
    with joblib.parallel_config(backend="sequential"):
        yield
