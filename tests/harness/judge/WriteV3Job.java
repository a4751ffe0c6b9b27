import java.io.File;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import org.apache.iotdb.tsfile.common.conf.TSFileDescriptor;
import org.apache.iotdb.tsfile.file.metadata.enums.CompressionType;
import org.apache.iotdb.tsfile.file.metadata.enums.TSDataType;
import org.apache.iotdb.tsfile.file.metadata.enums.TSEncoding;
import org.apache.iotdb.tsfile.read.common.Path;
import org.apache.iotdb.tsfile.utils.Binary;
import org.apache.iotdb.tsfile.write.TsFileWriter;
import org.apache.iotdb.tsfile.write.record.Tablet;
import org.apache.iotdb.tsfile.write.schema.MeasurementSchema;

/** Writes fixtures with the library of IoTDB 1.3, less the types and encodings that it lacks. */
final class WriteV3Job {
    private static final Set<String> NEWER = Set.of("TIMESTAMP", "DATE", "BLOB", "STRING", "CAMEL");
    private static final int PAGE_POINTS = 40;

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        String deletion = arguments.text("--delete", null);
        List<String> operands = arguments.operands(3, Integer.MAX_VALUE);
        File file = new File(operands.get(0));

        TSFileDescriptor.getInstance().getConfig().setMaxNumberOfPointsInPage(PAGE_POINTS);
        try (TsFileWriter writer = new TsFileWriter(file)) {
            for (String name : operands.subList(2, operands.size())) {
                for (Device device : Fixtures.named(operands.get(1), name)) {
                    write(writer, device);
                }
            }
        }
        if (deletion != null) {
            // The file's length goes before the two times: the deletion covers the chunks up to there.
            String line = deletion.replaceFirst("(,[^,]+,[^,]+)$", "," + file.length() + "$1");
            Files.writeString(new File(file + ".mods").toPath(), "DELETION," + line + "\n");
        }
    }

    private static void write(TsFileWriter writer, Device device) throws Exception {
        List<Device.Column> columns = device.columns().stream()
            .filter(column -> !NEWER.contains(column.type()) && !NEWER.contains(column.encoding())).toList();
        List<MeasurementSchema> schemas = columns.stream().map(WriteV3Job::schema).toList();

        Tablet tablet = new Tablet(device.path(), schemas, device.rows());
        tablet.initBitMaps();
        for (; tablet.rowSize < device.rows(); tablet.rowSize++) {
            tablet.addTimestamp(tablet.rowSize, device.timeOfRow().applyAsLong(tablet.rowSize));
            for (Device.Column column : columns) {
                Object value = column.valueOfRow().apply(tablet.rowSize);
                tablet.addValue(column.name(), tablet.rowSize,
                    value instanceof byte[] bytes ? new Binary(bytes) : value);
            }
        }
        if (device.aligned()) {
            writer.registerAlignedTimeseries(new Path(device.path()), schemas);
            writer.writeAligned(tablet);
        } else {
            writer.registerTimeseries(new Path(device.path()), schemas);
            writer.write(tablet);
        }
    }

    private static MeasurementSchema schema(Device.Column column) {
        return new MeasurementSchema(column.name(), TSDataType.valueOf(column.type()),
            TSEncoding.valueOf(column.encoding()), CompressionType.valueOf(column.compression()));
    }
}
