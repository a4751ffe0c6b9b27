import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Sorts the "points" layout, whose quoted fields may hold line ends. Types and values pass as they are. */
final class SortJob {
    private record Point(String series, long time, String typeAndValue) {}

    static void run(String[] words) throws IOException {
        Arguments arguments = new Arguments(words);
        Rename given = Rename.from(arguments);
        Rename rename = new Rename(PointText.bytesOf(given.from()), PointText.bytesOf(given.to()));
        boolean treeOnly = arguments.flag("--tree-only");
        arguments.operands(0, 0);

        String text = new String(Console.in().readAllBytes(), ISO_8859_1);
        if (!text.startsWith(PointText.HEADER)) {
            throw new IOException("the input does not start with the header line");
        }
        List<Point> points = new ArrayList<>();
        for (int start = PointText.HEADER.length(); start < text.length();) {
            int seriesEnd = findUnquoted(text, start, ',');
            int timeEnd = findUnquoted(text, seriesEnd + 1, ',');
            int end = findUnquoted(text, timeEnd, '\n') + 1;
            points.add(new Point(rename.apply(unquote(text.substring(start, seriesEnd))),
                Long.parseLong(text, seriesEnd + 1, timeEnd, 10), text.substring(timeEnd, end)));
            start = end;
        }
        points.removeIf(point -> treeOnly && !point.series.startsWith("root."));
        points.sort(Comparator.comparing(Point::series).thenComparingLong(Point::time));

        try (Writer out = PointText.stdout()) {
            out.write(PointText.HEADER);
            for (Point point : points) {
                out.write(PointText.quote(point.series) + "," + point.time + point.typeAndValue);
            }
        }
    }

    private static int findUnquoted(String text, int start, char wanted) throws IOException {
        boolean quoted = false;
        for (int at = start; at < text.length(); at++) {
            quoted ^= text.charAt(at) == '"';
            if (!quoted && text.charAt(at) == wanted) {
                return at;
            }
        }
        throw new IOException("the input ends inside a record");
    }

    private static String unquote(String field) {
        return field.startsWith("\"") ? field.substring(1, field.length() - 1).replace("\"\"", "\"") : field;
    }
}
