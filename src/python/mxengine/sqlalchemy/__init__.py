"""The dialect for SQLAlchemy 1.4 and 2: create_engine("mxengine:///" + directory)."""

from mxengine.sqlalchemy.dialect import Dialect
from mxengine.sqlalchemy.queues import dequeue, stream

__all__ = ["Dialect", "dequeue", "stream"]
