import java.io.Writer;
import java.util.List;
import java.util.Map;
import org.apache.iotdb.isession.SessionDataSet;
import org.apache.tsfile.read.common.RowRecord;

/** Prints what a server holds under a pattern. */
final class PointsJob {
    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        TimeRange range = TimeRange.from(arguments);
        Rename rename = Rename.from(arguments);
        List<String> operands = arguments.operands(2, 2);

        Server server = new Server(operands.get(0));
        Map<String, String> types = server.series(operands.get(1));
        List<String> names = types.keySet().stream()
            .sorted((left, right) -> PointText.BY_BYTES.compare(rename.apply(left), rename.apply(right))).toList();
        try (Writer out = PointText.stdout()) {
            out.write(PointText.HEADER);
            for (String series : names) {
                SessionDataSet points = server.points(series, range);
                while (points.hasNext()) {
                    RowRecord row = points.next();
                    Object value = Server.value(row, 0);
                    out.write(PointText.line(rename.apply(series), row.getTimestamp(), types.get(series), value));
                }
                points.close();
            }
        }
    }
}
