# The other suites trust the judge, so it must be able to say no.

load ../harness/suite

@test "the judge finds missing, surplus and changed points, and refuses to compare nothing" {
    use_servers source target
    judge sql "$SOURCE" "INSERT INTO $DB.d(time, v) VALUES (1, 0.0), (2, 2.5), (3, 3.5)"
    judge sql "$TARGET" "INSERT INTO $DB.d(time, v) VALUES (1, -0.0), (3, 3.5), (4, 4.5)" \
        "INSERT INTO $DB.e(time, v) VALUES (1, 1.5)"

    run -1 judge compare "$SOURCE" "$TARGET" "$DB.**"
    equal "$output" "changed: $DB.d.v,1,DOUBLE,0.0
     to: $DB.d.v,1,DOUBLE,-0.0
missing: $DB.d.v,2,DOUBLE,2.5
surplus: $DB.d.v,4,DOUBLE,4.5
surplus: $DB.e.v,1,DOUBLE,1.5"
    run -2 judge compare "$SOURCE" "$TARGET" "$DB.absent.**"
}

@test "the judge sorts records that hold line ends, and keeps repeats" {
    printf 'series,time,type,value\nb,10,TEXT,"x\na,1"\nb,9,INT32,1\n"a,",1,INT32,1\nb,9,INT32,1\n' >unsorted
    printf 'series,time,type,value\n"a,",1,INT32,1\nb,9,INT32,1\nb,9,INT32,1\nb,10,TEXT,"x\na,1"\n' >sorted
    judge sort <unsorted | same_points sorted
}

@test "the judge prints the shortest digits of a float, where Java's own are longer" {
    use_fixtures
    grep -a '\.flat\.double_plain,' "$(fixture_points extremes)" | head -n 13 | cut -d , -f 4 | paste -sd ' ' >doubles
    equal "$(<doubles)" "0.0 -0.0 1.7976931348623157e+308 5e-324 NaN -Infinity Infinity 2.2250738585072014e-308\
 0.30000000000000004 2e+23 0.0001 1e+16 5.684341886080802e-14"
}

@test "tests/run counts a program that crashes or stops short as a failure" {
    printf '#!/bin/sh\nprintf "1..2\\nok 1 a\\nok 2 b # SKIP no\\n"\n' >sound
    printf '#!/bin/sh\nprintf "1..1\\nok 1 a\\n"; exit 1\n' >leaks
    printf '#!/bin/sh\nprintf "1..2\\nok 1 a\\n"\n' >stops
    printf '#!/bin/sh\nprintf "1..1\\nnot ok 1 a\\n"; exit 1\n' >bats
    chmod +x sound leaks stops bats

    PATH=$PWD:$PATH run -1 "$CHECKOUT/tests/run" ./sound ./leaks ./stops ./absent any.bats
    equal "${lines[-1]}" "3 passed, 4 failed, 1 skipped"
}

@test "tests/run runs lanes side by side, keeps a failure's lines together, and repeats them at the end" {
    local pair
    for pair in 'one two' 'two one'; do
        # shellcheck disable=SC2016 # each script waits for the other between two lines of its output
        printf '#!/bin/sh\necho 1..1; echo not ok 1 a; echo "# $0 first"; touch %s.ran
            until test -e %s.ran; do sleep 0.05; done; echo "# $0 second"; exit 1\n' "${pair% *}" "${pair#* }" >"${pair% *}"
    done
    printf '#!/bin/sh\nprintf "1..1\\nok 1 a\\n"\n' >bats
    chmod +x one two bats

    TEST_JOBS=3 PATH=$PWD:$PATH run -1 "$CHECKOUT/tests/run" ./one ./two absent.bats
    [[ $output == *$'not ok ./one: a\n# ./one first\n# ./one second\n'*$'FAILED ./one: a\n# ./one first\n# ./one second\n'* ]]
    equal "${lines[-1]}" "1 passed, 2 failed, 0 skipped"
}
