"""SQLAlchemy's suite for third-party dialects. Run it through tests/python/sqlalchemy_suite/run."""

import pytest
from sqlalchemy.dialects import registry

registry.register("mxengine", "mxengine.sqlalchemy", "Dialect")
registry.register("mxengine.mxengine", "mxengine.sqlalchemy", "Dialect")
pytest.register_assert_rewrite("sqlalchemy.testing.assertions")

from sqlalchemy.testing.plugin.pytestplugin import *  # noqa: E402, F401, F403
