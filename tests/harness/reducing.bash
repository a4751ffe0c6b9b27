# Samples and aggregates, held against reduce.awk. Load it after "suite".

# walk SEED FIRST COUNT DEVICE-MEMBERS...: JSON lines of random walks with flat stretches, ramps, gaps and nulls.
walk() {
    local device seed=$1
    for device in "${@:4}"; do
        device=$device awk -v seed=$((seed++)) -v time="$2" -v count="$3" 'BEGIN {
            srand(seed)
            for (row = 0; row < count; row++) {
                time += rand() < 0.003 ? 20000 : 10 * (1 + int(rand() * 9))
                step = rand() < 0.3 ? int(rand() * 5) - 2 : step
                a += step
                b += rand() < 0.2 ? int(rand() * 9) - 4 : 0
                printf "{%s,\"time\":%.0f,\"values\":{\"a\":%d,\"b\":%s},\"types\":{\"a\":\"INT32\",\"b\":\"DOUBLE\"}}\n",
                    ENVIRON["device"], time, a, rand() < 0.2 ? "null" : b + 0
            }
        }'
    done
}

# reference METHOD [VARIABLE=VALUE]...: of the sorted points on stdin.
reference() {
    awk -f "$HARNESS/reduce.awk" "method=$1" "${@:2}" - | comparable 3
}

# reduced: the points on stdin, in the layout of "reference".
reduced() {
    tail -n +2 | comparable 4
}

# An average may differ in its last bit.
comparable() {
    awk -F , -v value="$1" '{ sub(/_/, ".", $1); printf "%s,%s,%.14g\n", $1, $2, $value }' | LC_ALL=C sort
}

# by_series: sorts the points on stdin as the judge does, without starting it.
by_series() {
    local header
    read -r header
    echo "$header"
    LC_ALL=C sort -t , -k 1,1 -k 2,2n
}

# method_options METHOD: for pipe-filter, one a line.
method_options() {
    case $1 in
    aggregate) printf '%s\n' --aggregate min,max,avg,sum,count,first,last ;;
    first) printf '%s\n' --sample first ;;
    *) printf '%s\n' --sample "$1" --deviation 2 ;;
    esac
}
