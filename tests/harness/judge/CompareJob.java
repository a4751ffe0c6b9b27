import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iotdb.isession.SessionDataSet;
import org.apache.tsfile.read.common.RowRecord;

/** Compares two servers point by point. The range applies to the source alone, so that surplus points show. */
final class CompareJob {
    private static final int DIFFERENCES_SHOWN = 10;
    private static final int LINE_SHOWN = 200;

    private final List<String> differences = new ArrayList<>();
    private long equalPoints;

    /** A series being read. One that does not exist has no points. */
    private static final class Side {
        final String series;
        final String type;
        final SessionDataSet points;
        RowRecord row;

        Side(Server server, String series, String type, TimeRange range) throws Exception {
            this.series = series;
            this.type = type;
            points = type == null ? null : server.points(series, range);
            advance();
        }

        void advance() throws Exception {
            row = points != null && points.hasNext() ? points.next() : null;
        }

        String line() {
            String line = PointText.line(series, row.getTimestamp(), type, Server.value(row, 0));
            return line.length() > LINE_SHOWN ? line.substring(0, LINE_SHOWN) + "...\n" : line;
        }
    }

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        TimeRange range = TimeRange.from(arguments);
        Rename rename = Rename.from(arguments);
        String targetPattern = arguments.text("--target-pattern", null);
        List<String> operands = arguments.operands(3, 3);

        Server source = new Server(operands.get(0));
        Server target = new Server(operands.get(1));
        String pattern = operands.get(2);
        CompareJob job = between(source, target, pattern, targetPattern != null ? targetPattern : rename.apply(pattern),
            rename, range);
        try (Writer out = PointText.stdout()) {
            out.write(job.verdict());
        }
        if (!job.differences.isEmpty()) {
            throw new Main.Disagreement();
        }
    }

    static CompareJob between(Server source, Server target, String pattern, String targetPattern, Rename rename,
        TimeRange range) throws Exception {
        Map<String, String> unmatched = target.series(targetPattern);
        CompareJob job = new CompareJob();
        for (Map.Entry<String, String> series : source.series(pattern).entrySet()) {
            String renamed = rename.apply(series.getKey());
            job.compare(new Side(source, series.getKey(), series.getValue(), range),
                new Side(target, renamed, unmatched.remove(renamed), TimeRange.ALL));
        }
        for (Map.Entry<String, String> series : unmatched.entrySet()) {
            job.compare(new Side(source, series.getKey(), null, range),
                new Side(target, series.getKey(), series.getValue(), TimeRange.ALL));
        }
        return job;
    }

    private void compare(Side source, Side target) throws Exception {
        while ((source.row != null || target.row != null) && differences.size() < DIFFERENCES_SHOWN) {
            int order = source.row == null ? 1
                : target.row == null ? -1 : Long.compare(source.row.getTimestamp(), target.row.getTimestamp());
            if (order < 0) {
                differences.add("missing: " + source.line());
            } else if (order > 0) {
                differences.add("surplus: " + target.line());
            } else if (source.type.equals(target.type)
                && Objects.deepEquals(Server.value(source.row, 0), Server.value(target.row, 0))) {
                equalPoints++;
            } else {
                differences.add("changed: " + source.line() + "     to: " + target.line());
            }
            if (order <= 0) {
                source.advance();
            }
            if (order >= 0) {
                target.advance();
            }
        }
    }

    String verdict() {
        if (differences.isEmpty() && equalPoints == 0) {
            throw new IllegalArgumentException("neither server has a point to compare");
        }
        return differences.isEmpty() ? equalPoints + " points are equal\n" : String.join("", differences);
    }
}
