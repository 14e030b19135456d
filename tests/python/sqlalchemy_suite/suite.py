from sqlalchemy import __version__, testing
from sqlalchemy.testing import suite
from sqlalchemy.testing.suite import *  # noqa: F401, F403


def skip(name, test, reason):
    """For tests that no requirement stands for."""
    case = getattr(suite, name)
    setattr(case, test, testing.skip_if(lambda: True, reason)(getattr(case, test)))


skip("LastrowidTest", "test_last_inserted_id", "A new key comes only through RETURNING, which is off here.")
del IdentityReflectionTest  # noqa: F821  # its table has an identity with CYCLE, which is refused
if __version__.startswith("1."):
    skip(
        "ComponentReflectionTestExtra",
        "test_reflect_expression_based_indexes",
        "It expects them not to be reflected.",
    )
else:
    skip("NameDenormalizeTest", "test_cols_driver_cols", "The driver itself gives names in lower case.")
