import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.Objects;

/** Typed round trips, a transaction with an error in it, and a dequeue, through JDBC. */
public final class Check {
    private Check() {}

    private static String stateOf(Connection db, String sql) {
        try {
            db.createStatement().execute(sql);
            return "none";
        } catch (SQLException error) {
            return error.getSQLState();
        }
    }

    public static void main(String[] arguments) throws SQLException {
        String url = "jdbc:postgresql://" + System.getenv("PGHOST") + ":" + System.getenv("PGPORT") + "/any";
        Connection db = DriverManager.getConnection(url, System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
        Object[] values = {1L << 40, "Zo\u00eb's", new BigDecimal("12.50"), 0.1, true, LocalDate.of(2026, 1, 31),
            Timestamp.valueOf("2026-01-31 01:02:03.000004"), OffsetDateTime.parse("2026-01-31T01:02:03.000004Z"),
            new byte[] {0, -1}, "{\"a\": 1}"};
        PreparedStatement insert = db.prepareStatement("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
        for (int i = 0; i < values.length; i++) {
            insert.setObject(i + 1, values[i]);
        }
        insert.addBatch();
        insert.executeBatch();

        // From the fifth run on, the driver asks for binary.
        PreparedStatement select = db.prepareStatement("SELECT * FROM t");
        for (int run = 0; run < 8; run++) {
            ResultSet row = select.executeQuery();
            row.next();
            for (int i = 0; i < values.length; i++) {
                Object got = values[i] instanceof String ? row.getString(i + 1)
                    : values[i] instanceof byte[] ? row.getBytes(i + 1) : row.getObject(i + 1, values[i].getClass());
                if (!Objects.deepEquals(got, values[i])) {
                    throw new AssertionError(got + " is not " + values[i]);
                }
            }
        }

        db.setAutoCommit(false);
        System.out.println(stateOf(db, "INSERT INTO t (n) SELECT n FROM t") + " " + stateOf(db, "SELECT 1"));
        db.rollback();

        ResultSet taken = db.createStatement().executeQuery(System.getenv("TAKE"));
        taken.next();
        System.out.println(taken.getInt("n"));
        db.commit();
    }
}
