import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.iotdb.common.rpc.thrift.TSStatus;
import org.apache.iotdb.service.rpc.thrift.IClientRPCService;
import org.apache.iotdb.service.rpc.thrift.TPipeTransferReq;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.layered.TFramedTransport;

/**
 * The limit of any sender: ready TsFiles, pushed as they are by the pipe protocol, with a synchronous load. Every
 * request is built in memory before the clock starts.
 */
final class TimePushJob {
    private static final int PIECE_BYTES = 2 << 20;
    private static final short PIECE = 4;
    private static final short SEAL = 5;
    private static final short HANDSHAKE = 51;

    private interface Body {
        void write(DataOutputStream out) throws IOException;
    }

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        int connections = (int) arguments.number("--connections", 2);
        List<String> operands = arguments.operands(2, Integer.MAX_VALUE);
        int port = Integer.parseInt(operands.get(0));

        List<List<TPipeTransferReq>> files = new ArrayList<>();
        for (String path : operands.subList(1, operands.size())) {
            files.add(requests(System.currentTimeMillis() + "-" + files.size() + "-0-0.tsfile",
                Files.readAllBytes(Path.of(path))));
        }
        files.sort(Comparator.comparingInt(file -> -file.size())); // so that the connections end together
        Queue<List<TPipeTransferReq>> queue = new ConcurrentLinkedQueue<>(files);
        Callable<Void> sender = () -> push(port, queue);
        push(port, new ConcurrentLinkedQueue<>()); // loads the client's classes

        long began = System.nanoTime();
        for (Future<Void> done : Executors.newCachedThreadPool().invokeAll(Collections.nCopies(connections, sender))) {
            done.get();
        }
        System.out.println((System.nanoTime() - began) / 1e9);
    }

    private static List<TPipeTransferReq> requests(String name, byte[] file) throws IOException {
        List<TPipeTransferReq> requests = new ArrayList<>();
        for (int next = 0; next < file.length; next += PIECE_BYTES) {
            int offset = next;
            int size = Math.min(PIECE_BYTES, file.length - offset);
            requests.add(request(PIECE, out -> {
                writeText(out, name);
                out.writeLong(offset);
                out.writeInt(size);
                out.write(file, offset, size);
            }));
        }
        requests.add(request(SEAL, out -> {
            writeText(out, name);
            out.writeLong(file.length);
        }));
        return requests;
    }

    private static TPipeTransferReq handshake() throws IOException {
        Map<String, String> pairs = Map.of("username", "root", "password", "root", "clusterID", "judge",
            "timestampPrecision", "ms", "loadTsFileStrategy", "sync", "convertOnTypeMismatch", "false",
            "validateTsFile", "true", "markAsPipeRequest", "true");
        return request(HANDSHAKE, out -> {
            out.writeInt(pairs.size());
            for (Map.Entry<String, String> pair : pairs.entrySet()) {
                writeText(out, pair.getKey());
                writeText(out, pair.getValue());
            }
        });
    }

    private static TPipeTransferReq request(short type, Body body) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        body.write(new DataOutputStream(bytes));
        return new TPipeTransferReq((byte) 1, type, ByteBuffer.wrap(bytes.toByteArray()));
    }

    private static void writeText(DataOutputStream out, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static Void push(int port, Queue<List<TPipeTransferReq>> files) throws Exception {
        try (Socket socket = new Socket("127.0.0.1", port)) {
            var client = new IClientRPCService.Client(new TBinaryProtocol(new TFramedTransport(new TSocket(socket))));
            for (List<TPipeTransferReq> next = List.of(handshake()); next != null; next = files.poll()) {
                for (TPipeTransferReq request : next) {
                    TSStatus status = client.pipeTransfer(request).getStatus();
                    if (status.getCode() != 200) {
                        throw new IOException("the receiver answered " + status);
                    }
                }
            }
        }
        return null;
    }
}
