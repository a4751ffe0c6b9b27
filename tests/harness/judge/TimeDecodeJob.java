import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.tsfile.common.conf.TSFileConfig;
import org.apache.tsfile.encoding.decoder.Decoder;
import org.apache.tsfile.enums.TSDataType;
import org.apache.tsfile.file.MetaMarker;
import org.apache.tsfile.file.header.ChunkHeader;
import org.apache.tsfile.file.header.PageHeader;
import org.apache.tsfile.file.metadata.enums.TSEncoding;
import org.apache.tsfile.read.TsFileSequenceReader;
import org.apache.tsfile.utils.ReadWriteForEncodingUtils;

/**
 * Decodes every time and value of some TsFiles on one thread, the leanest way that IoTDB's library has: its sequence
 * reader and bare decoders, with no rows or blocks built. Prints the points, and the seconds of the last round.
 */
final class TimeDecodeJob {
    private static final int TIME_CHUNK = 0x80;
    private static final int VALUE_CHUNK = 0x40;

    private long points;
    private long mix; // so that the compiler can drop nothing

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        long warmUps = arguments.number("--warm-ups", 2);
        List<String> files = arguments.operands(1, Integer.MAX_VALUE);
        TimeDecodeJob job = new TimeDecodeJob();
        long began = 0;
        for (long round = 0; round <= warmUps; round++) {
            job.points = 0;
            began = System.nanoTime();
            for (String file : files) {
                job.readFile(file);
            }
        }
        System.out.println(job.points + " " + (System.nanoTime() - began) / 1e9 + " " + job.mix);
    }

    private void readFile(String path) throws IOException {
        try (TsFileSequenceReader reader = new TsFileSequenceReader(path)) {
            reader.position(TSFileConfig.MAGIC_STRING.length() + 1);
            for (byte marker; (marker = reader.readMarker()) != MetaMarker.SEPARATOR;) {
                switch (marker) {
                    case MetaMarker.CHUNK_GROUP_HEADER -> reader.readChunkGroupHeader();
                    case MetaMarker.OPERATION_INDEX_RANGE -> reader.readPlanIndex();
                    default -> readChunk(reader, reader.readChunkHeader(marker));
                }
            }
        }
    }

    private void readChunk(TsFileSequenceReader reader, ChunkHeader chunk) throws IOException {
        boolean severalPages = (chunk.getChunkType() & 0x3f) == MetaMarker.CHUNK_HEADER;
        for (long end = reader.position() + chunk.getDataSize(); reader.position() < end;) {
            PageHeader header = reader.readPageHeader(chunk.getDataType(), severalPages);
            if (header.getUncompressedSize() > 0) {
                readPage(chunk, reader.readPage(header, chunk.getCompressionType()));
            }
        }
    }

    private void readPage(ChunkHeader chunk, ByteBuffer page) throws IOException {
        if ((chunk.getChunkType() & TIME_CHUNK) != 0) {
            readTimes(page);
            return;
        }
        int count = 0;
        if ((chunk.getChunkType() & VALUE_CHUNK) != 0) {
            for (int left = (page.getInt() + 7) / 8; left > 0; left--) {
                count += Integer.bitCount(page.get() & 0xff);
            }
        } else {
            int size = ReadWriteForEncodingUtils.readUnsignedVarInt(page);
            count = readTimes(page.slice().limit(size));
            page.position(page.position() + size);
        }
        readValues(Decoder.getDecoderByType(chunk.getEncodingType(), chunk.getDataType()), chunk.getDataType(),
            page.slice(), count);
        points += count;
    }

    private int readTimes(ByteBuffer bytes) throws IOException {
        Decoder decoder = Decoder.getDecoderByType(TSEncoding.TS_2DIFF, TSDataType.INT64);
        int count = 0;
        for (; decoder.hasNext(bytes); count++) {
            mix += decoder.readLong(bytes);
        }
        return count;
    }

    private void readValues(Decoder decoder, TSDataType type, ByteBuffer bytes, int count) {
        for (int i = 0; i < count; i++) {
            mix += switch (type) {
                case DOUBLE -> Double.doubleToRawLongBits(decoder.readDouble(bytes));
                case FLOAT -> Float.floatToRawIntBits(decoder.readFloat(bytes));
                case INT64, TIMESTAMP -> decoder.readLong(bytes);
                case INT32, DATE -> decoder.readInt(bytes);
                case BOOLEAN -> decoder.readBoolean(bytes) ? 1 : 0;
                default -> decoder.readBinary(bytes).getLength();
            };
        }
    }
}
