# What pipe-filter's processors cost beside passing the same stream on.

pipe-extract "$SOURCE_URL" --data-dir "$SOURCE_DATA" --path 'root.plant.**' >plant.pipe
points=$(points_in <plant.pipe)

filter() {
    measured pipe-filter "$@" <plant.pipe | pipe-send null:
}

copying() { seconds filter; }
renaming() { seconds filter --rename-regex '^root\.plant=root.site1'; }
judging() { seconds filter --where 'value > 0'; }
sampling() { seconds filter --sample swinging-door --deviation 0.5; }
aggregating() { seconds filter --aggregate min,max,avg,count --interval 1m; }

race copying renaming judging sampling aggregating
echo "pipe-filter: $points points"
report 'passing them on' copying
report_cost '--rename-regex' renaming copying 2
report '--where' judging
report '--sample swinging-door' sampling
report '--aggregate' aggregating
rm plant.pipe
