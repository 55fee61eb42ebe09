# Printing a shell benchmark's figures, as bench.h does those of a program.

# figure NAME VALUE UNIT [most|least LIMIT]
figure() {
    awk -v name="$1" -v value="$2" -v unit="$3" -v side="${4-}" -v limit="${5-}" 'BEGIN {
        printf "  %-50s %9.2f %-4s", name, value, unit
        met = side == "most" ? value <= limit : value >= limit
        if (side) printf "  target at %s %.2f  %s", side, limit, met ? "met" : "MISSED"
        print ""
    }'
}

# median: of the numbers on standard input.
median() {
    sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'
}
