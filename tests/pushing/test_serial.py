import scipy.linalg  # noqa: F401 (it loads a BLAS of its own)
from threadpoolctl import threadpool_info, threadpool_limits

from ungrasp.pushing.calibration.serial import serial_blas


def threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_fits_that_overlap_leave_the_users_threads_as_they_were():
    with threadpool_limits(2, "blas"):
        first, second, before = serial_blas(), serial_blas(), threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() <= {1}
        second.__exit__(None, None, None)
        assert threads() == before
