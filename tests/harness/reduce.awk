# What pipe-filter --sample and --aggregate must give, worked out from their definitions and not as tspipe does it.
# It reads the judge's sorted points, whose values are whole numbers, so that all but an average is exact.
# Variables: method, interval (0 for none), origin, deviation, least, most (0 for none).

function start_of(time,    into) {
    if (!interval)
        return 0
    into = (time - origin) % interval
    return time - (into < 0 ? into + interval : into)
}

function size(number) {
    return number < 0 ? -number : number
}

function keep(row) {
    printf "%s,%.0f,%.17g\n", series, times[row], values[row]
    kept = row
}

function result(name, value) {
    printf "%s.%s,%.0f,%.17g\n", series, name, start, value
}

function aggregate(    row, sum, min, max) {
    min = max = values[1]
    for (row = 1; row <= count; row++) {
        sum += values[row]
        min = values[row] < min ? values[row] : min
        max = values[row] > max ? values[row] : max
    }
    result("min", min)
    result("max", max)
    result("avg", sum / count)
    result("sum", sum)
    result("count", count)
    result("first", values[1])
    result("last", values[count])
}

function changes(    row, gap) {
    keep(1)
    for (row = 2; row <= count; row++) {
        gap = times[row] - times[kept]
        if (gap > least && ((most && gap >= most) || size(values[row] - values[kept]) > deviation))
            keep(row)
    }
}

# Whether the line from the last point kept to this one passes near all between them.
function fits(end,    row, span, off) {
    span = times[end] - times[kept]
    for (row = kept + 1; row < end; row++) {
        off = (values[row] - values[kept]) * span - (values[end] - values[kept]) * (times[row] - times[kept])
        if (size(off) > deviation * span)
            return 0
    }
    return 1
}

function corners(    row) {
    keep(1)
    for (row = 2; row <= count; row++) {
        if (!fits(row))
            keep(row - 1)
        if (row == count || (most && times[row] - times[kept] >= most))
            keep(row)
    }
}

function close_interval() {
    if (count && method == "first")
        keep(1)
    if (count && method == "change")
        changes()
    if (count && method == "swinging-door")
        corners()
    if (count && method == "aggregate")
        aggregate()
    count = 0
}

BEGIN { FS = "," }

NR > 1 {
    if ($1 != series || start_of($2) != start)
        close_interval()
    series = $1
    start = start_of($2)
    times[++count] = $2 + 0
    values[count] = $4 + 0
}

END { close_interval() }
