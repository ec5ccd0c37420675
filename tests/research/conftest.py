import joblib
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module", autouse=True)
def one_process():
    """On so little data, workers and threads would take longer than the work."""
    with joblib.parallel_config(backend="sequential"), threadpool_limits(1):
        yield


@pytest.fixture
def galc_file(tmp_path):
    path = tmp_path / "galc.tsv"
    path.write_text("Diligence\tmeasur*\ttest*\tcompar*\nIdleness\twow\tlol\twhatever\tcoupon*\n")
    return path
