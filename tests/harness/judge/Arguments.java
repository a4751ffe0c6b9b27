import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A job's command line. Take every option out first, then ask for the operands. */
final class Arguments {
    private final List<String> words;

    Arguments(String[] words) {
        this.words = new ArrayList<>(Arrays.asList(words));
    }

    boolean flag(String name) {
        return words.remove(name);
    }

    String text(String name, String fallback) {
        int at = words.indexOf(name);
        if (at < 0) {
            return fallback;
        }
        if (at + 1 == words.size()) {
            throw new IllegalArgumentException(name + " needs a value");
        }
        words.remove(at);
        return words.remove(at);
    }

    long number(String name, long fallback) {
        return Long.parseLong(text(name, Long.toString(fallback)));
    }

    List<String> operands(int least, int most) {
        if (words.size() < least || words.size() > most || words.stream().anyMatch(word -> word.startsWith("--"))) {
            throw new IllegalArgumentException("unexpected arguments " + words + ": run judge-run alone for its usage");
        }
        return words;
    }
}
