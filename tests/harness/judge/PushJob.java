import java.io.DataInputStream;
import java.io.FileInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iotdb.common.rpc.thrift.TSStatus;
import org.apache.iotdb.service.rpc.thrift.IClientRPCService;
import org.apache.iotdb.service.rpc.thrift.TPipeTransferReq;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.layered.TFramedTransport;

/**
 * Sends recorded pipe requests with IoTDB's own Thrift client, each on its connection.
 *
 * A recording is eight bytes of magic, then for each request: i32 connection, i8 version, i16 type, i32 length, body.
 */
final class PushJob {
    private record Recorded(int connection, TPipeTransferReq request) {}

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        boolean backwards = arguments.flag("--last-connection-first");
        List<String> operands = arguments.operands(2, 2);
        List<Recorded> all = read(operands.get(1));
        if (backwards) {
            all.sort(Comparator.comparingInt(recorded -> -recorded.connection));
        }

        Map<Integer, IClientRPCService.Client> clients = new HashMap<>();
        for (Recorded next : all) {
            if (!clients.containsKey(next.connection)) {
                TFramedTransport link = new TFramedTransport(new TSocket("127.0.0.1", Integer.parseInt(operands.get(0))));
                link.open();
                clients.put(next.connection, new IClientRPCService.Client(new TBinaryProtocol(link)));
            }
            TSStatus status = clients.get(next.connection).pipeTransfer(next.request).status;
            if (status.code != 200) {
                throw new IllegalStateException("request " + next.request.type + ": " + status);
            }
        }
    }

    private static List<Recorded> read(String path) throws Exception {
        List<Recorded> all = new ArrayList<>();
        try (DataInputStream in = new DataInputStream(new FileInputStream(path))) {
            in.readLong();
            while (in.available() > 0) {
                int connection = in.readInt();
                byte version = in.readByte();
                short type = in.readShort();
                ByteBuffer body = ByteBuffer.wrap(in.readNBytes(in.readInt()));
                all.add(new Recorded(connection, new TPipeTransferReq(version, type, body)));
            }
        }
        return all;
    }
}
