import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iotdb.isession.SessionDataSet;
import org.apache.iotdb.rpc.StatementExecutionException;
import org.apache.iotdb.session.Session;
import org.apache.tsfile.read.common.Field;
import org.apache.tsfile.read.common.RowRecord;

/** A session with a server on loopback, and the questions that the jobs ask of it. */
final class Server {
    private static final Pattern ADDRESS = Pattern.compile("(?:([^:]+):(.*)@)?(\\d+)(?:\\+(.+))?");
    private static final long QUERY_TIMEOUT_MS = 3_600_000;
    private static final int SERIES_PER_COUNT = 100;
    private static final int SHORT_OF_QUERY_MEMORY = 719;

    final Session session;
    final int port;

    Server(String address) throws Exception {
        this(address, "tree");
    }

    Server(String address, String dialect) throws Exception {
        Matcher parts = ADDRESS.matcher(address);
        if (!parts.matches()) {
            throw new IllegalArgumentException("'" + address + "' is not [USER:PASSWORD@]PORT[+FOLDER]");
        }
        port = Integer.parseInt(parts.group(3));
        Session.Builder builder = new Session.Builder().host("127.0.0.1").port(port).sqlDialect(dialect)
            .thriftMaxFrameSize(1 << 29).enableRedirection(false).enableAutoFetch(false).maxRetryCount(0)
            .enableIoTDBRpcCompression(false); // 2.0.1-beta cannot read compressed tablets
        if (parts.group(1) != null) {
            builder.username(parts.group(1)).password(parts.group(2));
        }
        if (parts.group(4) != null) {
            Path stores = Path.of(parts.group(4));
            builder.host("localhost").useSSL(true).trustStore(stores.resolve("trust.p12").toString())
                .trustStorePwd(Files.readString(stores.resolve("password")).strip());
        }
        session = builder.build();
        session.open();
        Console.closeAtEnd(session);
    }

    /** The memory of finished queries is given back late, so a run of them may be refused for a moment. */
    SessionDataSet query(String sql) throws Exception {
        for (int attempt = 1;; attempt++) {
            try {
                return session.executeQueryStatement(sql, QUERY_TIMEOUT_MS);
            } catch (StatementExecutionException refusal) {
                if (refusal.getStatusCode() != SHORT_OF_QUERY_MEMORY || attempt == 50) {
                    throw refusal;
                }
                Thread.sleep(100);
            }
        }
    }

    /** Maps each matching series to its type, in the order of the names' bytes. */
    SortedMap<String, String> series(String pattern) throws Exception {
        SortedMap<String, String> types = new TreeMap<>(PointText.BY_BYTES);
        SessionDataSet result = query("SHOW TIMESERIES " + pattern);
        for (SessionDataSet.DataIterator row = result.iterator(); row.next();) {
            types.put(row.getString("Timeseries"), row.getString("DataType"));
        }
        result.close();
        return types;
    }

    /** One series a query: IoTDB may return stale values when it reads several columns of overlapping files. */
    SessionDataSet points(String series, TimeRange range) throws Exception {
        return query("SELECT " + belowRoot(series) + " FROM root" + range.whereClause());
    }

    /** Maps each of the series that exists to its number of points. */
    Map<String, Long> counts(List<String> series, TimeRange range) throws Exception {
        Map<String, Long> counts = new TreeMap<>();
        for (int first = 0; first < series.size(); first += SERIES_PER_COUNT) {
            List<String> terms = new ArrayList<>();
            for (int at = first; at < Math.min(series.size(), first + SERIES_PER_COUNT); at++) {
                terms.add("count(" + belowRoot(series.get(at)) + ")");
            }
            SessionDataSet result = query("SELECT " + String.join(",", terms) + " FROM root" + range.whereClause());
            List<Field> fields = result.hasNext() ? result.next().getFields() : List.of();
            for (int column = 0; column < fields.size(); column++) {
                String term = result.getColumnNames().get(column);
                counts.put(term.substring("count(".length(), term.length() - 1), fields.get(column).getLongV());
            }
            result.close();
        }
        return counts;
    }

    /** The value in the form that PointText takes, or null. */
    static Object value(RowRecord row, int column) {
        Field field = row.getFields().get(column);
        if (field == null || field.getDataType() == null) {
            return null;
        }
        return switch (field.getDataType().name()) {
            case "BOOLEAN" -> (Object) field.getBoolV();
            case "INT32", "DATE" -> (Object) field.getIntV();
            case "INT64", "TIMESTAMP" -> (Object) field.getLongV();
            case "FLOAT" -> (Object) field.getFloatV();
            case "DOUBLE" -> (Object) field.getDoubleV();
            default -> field.getBinaryV().getValues();
        };
    }

    private static String belowRoot(String series) {
        return series.substring("root.".length());
    }
}
