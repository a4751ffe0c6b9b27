# The short form of "make soak" and "make soak-follow".
# Takes about 65 seconds.

load ../harness/suite

export BATS_TEST_TIMEOUT=900 # it starts servers four times or more

@test "under every kind of fault, nightly runs and then a follower leave both sides equal" {
    run -0 "$CHECKOUT/tests/soak/run" --seed 1 --faults 15 --seconds 16 nightly follow 3>&-
    [[ $output == *'nightly: '*' points are equal'*'faults: 15'*'follow: '*' points are equal'* ]]
}
