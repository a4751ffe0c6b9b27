import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Queue;

/**
 * A bad link between two ports on loopback. It counts the bytes going one way over all connections together, and prints
 * "listening", then "passed N" before it passes bytes on, and "fault" whenever it strikes.
 */
final class RelayJob {
    private enum Fault { CUT, STALL, GARBLE }

    private Fault fault;
    private long limit = Long.MAX_VALUE;
    private boolean once;
    private long passed;
    private final Queue<String[]> meddling = new ArrayDeque<>();
    private Server meddler;

    static void run(String[] words) throws Exception {
        Arguments arguments = new Arguments(words);
        RelayJob relay = new RelayJob();
        relay.once = arguments.flag("--once");
        boolean onReplies = arguments.flag("--replies");
        for (Fault fault : Fault.values()) {
            long limit = arguments.number("--" + fault.name().toLowerCase(Locale.ROOT), -1);
            if (limit >= 0) {
                relay.fault = fault;
                relay.limit = limit;
            }
        }
        for (String step; (step = arguments.text("--before", null)) != null;) {
            relay.meddling.add(step.split("=", 2));
        }
        List<String> ports = arguments.operands(2, 2);
        relay.meddler = relay.meddling.isEmpty() ? null : new Server(ports.get(1), "table");

        InetAddress loopback = InetAddress.getByName("127.0.0.1");
        try (ServerSocket listener = new ServerSocket(Integer.parseInt(ports.get(0)), 50, loopback)) {
            System.out.println("listening");
            while (true) {
                Socket client = listener.accept();
                try {
                    Socket server = new Socket(loopback, Integer.parseInt(ports.get(1)));
                    new Thread(() -> relay.pump(client, server, !onReplies)).start();
                    new Thread(() -> relay.pump(server, client, onReplies)).start();
                } catch (IOException serverIsDown) {
                    client.close();
                }
            }
        }
    }

    private void pump(Socket from, Socket to, boolean counted) {
        byte[] buffer = new byte[1 << 16];
        try (from; to) {
            to.setTcpNoDelay(true);
            for (int size; (size = from.getInputStream().read(buffer)) > 0;) {
                if (counted && meddler != null) {
                    meddle(new String(buffer, 0, size, ISO_8859_1));
                }
                int sound = counted ? admit(size) : size;
                to.getOutputStream().write(buffer, 0, sound);
                if (sound == size) {
                    continue;
                }
                if (fault == Fault.CUT) {
                    return;
                }
                if (fault == Fault.STALL) {
                    Thread.sleep(Long.MAX_VALUE);
                }
                Arrays.fill(buffer, sound, size, (byte) 0xff);
                to.getOutputStream().write(buffer, sound, size - sound);
            }
        } catch (IOException | InterruptedException closed) {
            // One end has hung up; closing both sockets tells the other.
        }
    }

    /** Runs the next statements, for as long as the request holds the text that each waits for. */
    private synchronized void meddle(String request) {
        while (!meddling.isEmpty() && request.contains(meddling.peek()[0])) {
            try {
                meddler.session.executeNonQueryStatement(meddling.remove()[1]);
            } catch (Exception refused) {
                throw new IllegalStateException(refused);
            }
            System.out.println("meddled");
        }
    }

    /** Returns how many of the next bytes pass unharmed. */
    private synchronized int admit(int size) {
        int sound = (int) Math.min(size, limit - passed);
        passed += sound;
        System.out.println("passed " + passed);
        if (sound < size) {
            System.out.println("fault");
            limit = once ? Long.MAX_VALUE : limit;
        }
        return sound;
    }
}
