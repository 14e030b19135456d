"""What is ours in the dialect, and pandas. sqlalchemy_suite/ has SQLAlchemy's own tests."""

import datetime
import decimal
import warnings

import pandas
import sqlalchemy as sa
from sqlalchemy import orm

from common import column, committed, queue
from mxengine.sqlalchemy import dequeue, stream
from tap import raises, same

sa.dialects.registry.register("mxengine", "mxengine.sqlalchemy", "Dialect")
Base = orm.declarative_base()


class Customer(Base):
    __tablename__ = "customers"
    id = sa.Column(sa.Integer, primary_key=True)
    name = sa.Column(sa.String(20), unique=True)
    orders = orm.relationship("Order", cascade="all, delete-orphan")


class Order(Base):
    __tablename__ = "order"
    id = sa.Column(sa.Integer, primary_key=True)
    customer = sa.Column(sa.ForeignKey(Customer.id), index=True)
    total = sa.Column(sa.Numeric(8, 2))
    details = sa.Column(sa.JSON)
    placed = sa.Column(sa.DateTime, server_default=sa.func.now())


def open_engine():
    return sa.create_engine("mxengine:///db?durability=write", future=True)


def test_the_orm():
    engine = open_engine()
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        order = Order(total=decimal.Decimal("19.99"), details={"gift": True, "to": "Zoë"})
        session.add(Customer(name="Ann", orders=[order, Order()]))
        session.commit()
        found = session.scalars(sa.select(Order).where(Order.details["to"].as_string() == "Zoë")).one()
        same((found.total, type(found.placed)), (decimal.Decimal("19.99"), datetime.datetime))
        with raises(sa.exc.IntegrityError), session.begin_nested():
            session.add(Customer(name="Ann"))
        session.delete(session.get(Customer, 1))
        session.commit()
    same(committed('SELECT * FROM "order"'), [])


def test_a_reflected_table_is_dequeued():
    queue(1, 2, 3)
    engine = open_engine()
    table = sa.Table("q", sa.MetaData(), autoload_with=engine)
    taken = dequeue(table, table.c.n > 1, on_rollback={"tries": table.c.tries + 1})
    with engine.connect() as connection:
        same(connection.execute(sa.select(taken.c.n).limit(1)).fetchone(), (2,))
        connection.rollback()
        same(connection.execute(sa.select(taken.c.n).order_by(taken.c.n.desc()).limit(1)).all(), [(3,)])
        connection.commit()
        for n in 2, 1:  # the second is compiled from the cache
            same(connection.execute(sa.select(dequeue(table, table.c.n == n)).limit(9)).one().n, n)
        with raises(sa.exc.InvalidRequestError, "needs a limit"):
            connection.execute(sa.select(taken))
        connection.rollback()
        same(connection.execute(sa.select(stream(table).c.tries).limit(2)).all(), [(0,), (1,)])


def test_the_orm_dequeues_objects():
    engine = open_engine()
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add_all([Order(total=1), Order(total=2)])
        session.commit()
    with orm.Session(engine) as session, session.begin():
        same(session.scalars(sa.select(orm.aliased(Order, dequeue(Order))).limit(1)).one().total, 1)
    same(column('SELECT total FROM "order"'), [2])


def test_parameters_in_groups_and_units():
    queue(1, 2, 3)
    with open_engine().connect() as connection:
        parity = sa.table("q", sa.column("n")).c.n % 2
        query = sa.select(parity, sa.func.count()).group_by(parity).order_by(parity)
        same(connection.execute(query).all(), [(0, 1), (1, 2)])
        month = sa.func.date_trunc("month", datetime.date(2026, 1, 31))
        same(connection.scalar(sa.select(month)), datetime.date(2026, 1, 1))


def test_pandas_reads():
    connection = queue(1, 2)
    with warnings.catch_warnings(action="ignore"):  # of any driver but sqlite3
        same(pandas.read_sql("SELECT n FROM q WHERE n > ?", connection, params=[1]).to_dict(), {"n": {0: 2}})
    engine = sa.create_engine("mxengine:///db")
    frame = pandas.DataFrame({"n": [1, 2], "x": [0.5, None], "at": pandas.to_datetime(["2026-01-02"] * 2)})
    frame.to_sql("frames", engine, index=False)
    same(pandas.read_sql("frames", engine).to_csv(), frame.to_csv())
