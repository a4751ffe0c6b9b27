import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Passes TCP on between two ports on loopback, and cuts a connection when it is told to. */
final class Link {
    private long untilCut = Long.MAX_VALUE;
    private long passed;
    private boolean struck;

    Link(int port, int toPort) throws IOException {
        ServerSocket listener = new ServerSocket(port, 50, InetAddress.getByName("127.0.0.1"));
        new Thread(() -> accept(listener, toPort)).start();
    }

    /** The connection that carries the byte after so many more, in either direction, is cut there. */
    synchronized void cutAfter(long bytes) {
        untilCut = bytes;
    }

    synchronized boolean hasStruck() {
        return struck;
    }

    /** Calls off the cut, and returns how many bytes have passed since the last call. */
    synchronized long mend() {
        long bytes = passed;
        untilCut = Long.MAX_VALUE;
        passed = 0;
        struck = false;
        return bytes;
    }

    private synchronized int admit(int size) {
        int sound = (int) Math.min(size, untilCut);
        passed += sound;
        struck |= sound < size;
        untilCut = sound < size ? Long.MAX_VALUE : untilCut - size;
        return sound;
    }

    private void accept(ServerSocket listener, int toPort) {
        try (listener) {
            while (true) {
                Socket client = listener.accept();
                try {
                    Socket server = new Socket(listener.getInetAddress(), toPort);
                    new Thread(() -> pump(client, server)).start();
                    new Thread(() -> pump(server, client)).start();
                } catch (IOException serverIsDown) {
                    client.close();
                }
            }
        } catch (IOException failure) {
            failure.printStackTrace();
            System.exit(2);
        }
    }

    private void pump(Socket from, Socket to) {
        byte[] buffer = new byte[1 << 16];
        try (from; to) {
            to.setTcpNoDelay(true);
            for (int size, sound; (size = from.getInputStream().read(buffer)) > 0;) {
                sound = admit(size);
                to.getOutputStream().write(buffer, 0, sound);
                if (sound < size) {
                    return;
                }
            }
        } catch (IOException closed) {
            // One end has hung up; closing both sockets tells the other.
        }
    }
}
