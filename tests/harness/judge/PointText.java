import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.HexFormat;

/** The "points" layout. Its strings hold one byte a char, so that text which is not UTF-8 passes unchanged. */
final class PointText {
    static final String HEADER = "series,time,type,value\n";
    static final Comparator<String> BY_BYTES = Comparator.comparing(PointText::bytesOf);

    static Writer stdout() {
        return new BufferedWriter(new OutputStreamWriter(Console.out(), ISO_8859_1));
    }

    static String bytesOf(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    static String line(String series, long time, String type, Object value) {
        return quote(bytesOf(series)) + "," + time + "," + type + "," + quote(value(type, value)) + "\n";
    }

    /** Takes a boxed number or boolean (a DATE as yyyymmdd), or bytes. */
    static String value(String type, Object value) {
        return switch (type) {
            case "FLOAT" -> FloatText.of((Float) value);
            case "DOUBLE" -> FloatText.of((Double) value);
            case "DATE" -> date((Integer) value).toString();
            case "BLOB" -> "0x" + HexFormat.of().formatHex((byte[]) value);
            case "TEXT", "STRING" -> new String((byte[]) value, ISO_8859_1);
            default -> value.toString();
        };
    }

    static String quote(String field) {
        boolean plain = ",\"\r\n".chars().allMatch(special -> field.indexOf(special) < 0);
        return plain ? field : '"' + field.replace("\"", "\"\"") + '"';
    }

    private static LocalDate date(int yyyymmdd) {
        return LocalDate.of(yyyymmdd / 10000, yyyymmdd / 100 % 100, yyyymmdd % 100);
    }
}
