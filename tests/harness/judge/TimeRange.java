/** Times from start to end, both included. */
record TimeRange(long start, long end) {
    static final TimeRange ALL = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);

    static TimeRange from(Arguments arguments) {
        return new TimeRange(arguments.number("--start", ALL.start), arguments.number("--end", ALL.end));
    }

    boolean isAll() {
        return start == ALL.start && end == ALL.end;
    }

    String whereClause() {
        return isAll() ? "" : " WHERE time >= " + start + " AND time <= " + end;
    }
}
