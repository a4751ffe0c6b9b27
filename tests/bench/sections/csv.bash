# CSV out of and into a server: one line of ten, beside IoTDB's ExportData and ImportData.
# Both importers read the files that ExportData wrote.

pattern='root.plant.line1.**'
points=$(judge-run count "$SOURCE" "$pattern")
export IOTDB_TOOL_STOCK=1

# expect_values FILE...: ends the benchmark unless these files, which are by device, hold every point.
expect_values() {
    local held
    held=$(awk -F , 'FNR > 1 { for (i = 3; i <= NF; i++) cells += $i ~ /[^\r]/ } END { print cells }' "$@")
    ((held == points)) && return
    echo "bench: $1 and the rest hold $held points, not $points" >&2
    exit 2
}

quietly() {
    "$@" >tool.log 2>&1
}

export_data() {
    rm -rf exported
    mkdir exported
    seconds quietly iotdb-tool ExportData "$SOURCE" -t exported -lpf "$ROWS" -q "SELECT * FROM $pattern ALIGN BY DEVICE"
    expect_values exported/*.csv
}

write_csv() {
    measured pipe-extract "$SOURCE_URL" --path "$pattern" "$@" | measured pipe-dump --format csv >dumped.csv
}

dump_by_query() {
    rm -f dumped.csv
    seconds write_csv "$@"
    expect_values dumped.csv
}

dump_from_files() {
    dump_by_query --data-dir "$SOURCE_DATA"
}

import_data() {
    empty_target
    seconds quietly iotdb-tool ImportData "$TARGET" -s exported
    expect_points "$points" "$pattern"
}

read_csv() {
    measured pipe-extract csv:exported | measured pipe-send "$TARGET_URL"
}

load() {
    empty_target
    seconds read_csv
    expect_points "$points" "$pattern"
}

echo "Out of a server: $points points"
race export_data dump_by_query dump_from_files
report ExportData export_data
report 'tspipe --data-dir' dump_from_files export_data 3
report 'tspipe by query' dump_by_query export_data 3

echo "Into a server: $(du -sm exported | cut -f 1) MiB"
race import_data load
report ImportData import_data
report 'tspipe csv:' load import_data 8
rm -r exported dumped.csv
