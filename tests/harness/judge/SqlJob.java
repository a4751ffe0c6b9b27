import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.iotdb.isession.SessionDataSet;
import org.apache.tsfile.read.common.Field;
import org.apache.tsfile.read.common.RowRecord;

/** Runs statements and prints their rows. It stops at the first that fails. */
final class SqlJob {
    private static final Pattern QUERY = Pattern.compile("(?i)\\s*(select|show|list|count|desc|describe|explain)\\b");

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        boolean header = arguments.flag("--header");
        String dialect = arguments.flag("--table") ? "table" : "tree";
        List<String> operands = arguments.operands(1, Integer.MAX_VALUE);

        Server server = new Server(operands.get(0), dialect);
        Iterator<String> statements = operands.size() > 1
            ? operands.listIterator(1)
            : new BufferedReader(new InputStreamReader(Console.in(), UTF_8)).lines().iterator();
        try (Writer out = PointText.stdout()) {
            while (statements.hasNext()) {
                String sql = statements.next();
                if (QUERY.matcher(sql).lookingAt()) {
                    print(server.query(sql), header, out);
                } else if (!sql.isBlank()) {
                    server.session.executeNonQueryStatement(sql);
                }
            }
        }
    }

    private static void print(SessionDataSet result, boolean header, Writer out) throws Exception {
        List<String> names = result.getColumnNames();
        if (header) {
            out.write(PointText.bytesOf(String.join("\t", names)) + "\n");
        }
        while (result.hasNext()) {
            RowRecord row = result.next();
            List<String> cells = new ArrayList<>();
            if (names.size() > row.getFields().size()) {
                cells.add(Long.toString(row.getTimestamp()));
            }
            for (int column = 0; column < row.getFields().size(); column++) {
                Object value = Server.value(row, column);
                Field field = row.getFields().get(column);
                cells.add(value == null ? "null" : PointText.value(field.getDataType().name(), value));
            }
            out.write(String.join("\t", cells) + "\n");
        }
        result.close();
        out.flush();
    }
}
