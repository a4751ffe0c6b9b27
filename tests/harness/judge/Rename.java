/** Replaces the leading nodes of a path. */
record Rename(String from, String to) {
    static Rename from(Arguments arguments) {
        String[] sides = arguments.text("--rename", "root=root").split("=", 2);
        return new Rename(sides[0], sides[1]);
    }

    String apply(String path) {
        return path.startsWith(from + ".") ? to + path.substring(from.length()) : path;
    }
}
