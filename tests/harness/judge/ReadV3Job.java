import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iotdb.tsfile.read.TsFileReader;
import org.apache.iotdb.tsfile.read.TsFileSequenceReader;
import org.apache.iotdb.tsfile.read.common.Field;
import org.apache.iotdb.tsfile.read.common.Path;
import org.apache.iotdb.tsfile.read.common.RowRecord;
import org.apache.iotdb.tsfile.read.expression.QueryExpression;
import org.apache.iotdb.tsfile.read.query.dataset.QueryDataSet;
import org.apache.iotdb.tsfile.utils.Binary;

/** Prints the points of version 3 files as the library of IoTDB 1.3 finds them: through index and bloom filter. */
final class ReadV3Job {
    private final SortedMap<String, SortedMap<Long, String>> lines = new TreeMap<>(PointText.BY_BYTES);

    static void run(String[] words) throws IOException {
        ReadV3Job job = new ReadV3Job();
        for (String file : new Arguments(words).operands(1, Integer.MAX_VALUE)) {
            job.read(file);
        }
        try (Writer out = PointText.stdout()) {
            out.write(PointText.HEADER);
            for (Map<Long, String> series : job.lines.values()) {
                out.write(String.join("", series.values()));
            }
        }
    }

    private void read(String file) throws IOException {
        TsFileSequenceReader sequence = new TsFileSequenceReader(file);
        if (sequence.readVersionNumber() != 3 || !sequence.isComplete()) {
            throw new IOException(file + " is not a sealed TsFile of version 3");
        }
        try (TsFileReader reader = new TsFileReader(sequence)) {
            for (Path series : sequence.getAllPaths()) {
                boolean isTimeColumn = series.getMeasurement().isEmpty();
                if (!isTimeColumn) {
                    add(series.getFullPath(), reader.query(QueryExpression.create().addSelectedPath(series)));
                }
            }
        }
    }

    private void add(String series, QueryDataSet rows) throws IOException {
        Map<Long, String> points = lines.computeIfAbsent(series, name -> new TreeMap<>());
        while (rows.hasNext()) {
            RowRecord row = rows.next();
            List<Field> fields = row.getFields();
            if (fields.get(0) == null || fields.get(0).getDataType() == null) {
                continue;
            }
            Object value = fields.get(0).getObjectValue(fields.get(0).getDataType());
            String line = PointText.line(series, row.getTimestamp(), fields.get(0).getDataType().name(),
                value instanceof Binary binary ? binary.getValues() : value);
            if (points.put(row.getTimestamp(), line) != null) {
                throw new IOException(series + " has two points at " + row.getTimestamp());
            }
        }
    }
}
