/* The leases of tenure::remote, over a network that loses, delays and repeats calls. README.md says
 * what is modelled. */

#ifndef CALLS
#define CALLS 5 /* that the client may make */
#endif
#define LEASE 2 /* in ticks */
#ifdef WITHOUT_DELAY
#define CLEANING_DELAY 0
#else
#define CLEANING_DELAY LEASE
#endif

mtype = { open, dirty, renew, clean,            /* calls */
          none, ok, unknown, no_lease,          /* results */
          absent, to_dirty, held, to_clean, lost }; /* the standings of a claim */

/* The network keeps each call that was ever sent, under its sequence number, and may deliver it at
 * any time, any number of times. A reply that is not to the latest call is one that gRPC drops. */
mtype kind[CALLS + 1];
byte lease_in[CALLS + 1];
byte sent;
bool is_waiting;
mtype result = none;
byte opened; /* in the reply to an opening call */

/* The server. Leases are numbered from 1, and a number stands for a secret. */
#define LEASES 3
bool is_open[LEASES + 1];
bool holds[LEASES + 1];
byte latest[LEASES + 1];
byte issued;
bool is_shared = true; /* share() still holds the object */
bool is_freed;
bool taker_holds;

/* The client. */
byte lease;
bool has_stub;
mtype standing = absent;
byte delay; /* the ticks until a dropped claim is cleaned */

/* The token is on its way to a second client, which can reach the server within a lease. */
bool in_transit;
byte transit_left;
bool has_failed; /* a lease has expired, or the server has restarted */

inline end_lease(which) {
    is_open[which] = false;
    holds[which] = false;
    latest[which] = 0;
    has_failed = true
}

inline serve_opening() {
#ifdef WITHOUT_FRESH_SECRET
    issued = 1;
#else
    issued++;
#endif
    is_open[issued] = true;
    answer = ok
}

inline serve(number) {
    own = lease_in[number];
    if
    :: !is_open[own] -> answer = no_lease
#ifndef WITHOUT_SEQUENCE
    :: is_open[own] && number <= latest[own] -> answer = none
#endif
    :: else ->
        latest[own] = number;
        answer = (kind[number] == dirty && is_freed -> unknown : ok);
        if
        :: kind[number] == dirty -> holds[own] = !is_freed
        :: kind[number] == clean -> holds[own] = false
        :: else
        fi
    fi
}

inline send(what) {
    sent++;
    kind[sent] = what;
    lease_in[sent] = lease;
    is_waiting = true
}

inline take_reply() {
    if
    :: result == no_lease ->
        lease = 0;
#ifndef WITHOUT_DIRTYING_AGAIN
        standing = (standing == held -> to_dirty : standing)
#endif
    :: result == ok && kind[sent] == open -> lease = opened
    :: result == ok && kind[sent] == dirty && standing == to_dirty -> standing = held
    :: result == unknown && standing == to_dirty -> standing = lost
    :: result == ok && kind[sent] == clean && standing == to_clean -> standing = absent
    :: else
    fi
}

#define may_call (!is_waiting && sent < CALLS)

active proctype world() {
    byte number, own;
    mtype answer;
    bool a_held_object_is_kept, a_cleaned_object_is_let_go, a_passed_token_works;
end:
    do
    :: atomic {
        if
        /* The client's program. */
        :: !has_stub && standing != lost ->
            has_stub = true;
            delay = 0;
#ifdef WITHOUT_DIRTYING_AFTER_CLEAN
            standing = ((is_waiting && kind[sent] == clean) || standing == held -> held : to_dirty)
#else
            standing = (standing == held -> held : to_dirty)
#endif
        :: has_stub -> has_stub = false; delay = CLEANING_DELAY
        :: has_stub && standing == held && !in_transit && !taker_holds ->
            in_transit = true;
            transit_left = LEASE - 1

        /* Its thread. */
        :: !has_stub && delay == 0 && !is_waiting && (standing == held || standing == to_dirty) ->
#ifdef WITHOUT_CLEANING_IN_DOUBT
            standing = (standing == held -> to_clean : absent)
#else
            standing = to_clean
#endif
        :: may_call && lease == 0 -> send(open)
        :: may_call && lease != 0 && standing == to_dirty -> send(dirty)
        :: may_call && lease != 0 && standing == to_clean -> send(clean)
        :: may_call && lease != 0 && standing == held -> send(renew)
        :: is_waiting -> /* the reply comes, or the call times out */
            if :: take_reply() :: skip fi;
            is_waiting = false;
            result = none;
            opened = 0

        /* The network and the server. */
        :: sent != 0 ->
            select(number : 1 .. sent);
            if
            :: kind[number] == open && issued < LEASES -> serve_opening()
            :: kind[number] != open -> serve(number)
            :: else -> answer = none
            fi;
            if
            :: is_waiting && number == sent && answer != none -> result = answer; opened = issued
            :: skip
            fi
        :: issued != 0 -> select(number : 1 .. issued); end_lease(number)
        :: !is_freed -> /* a restart */
            end_lease(1); end_lease(2); end_lease(3);
            is_freed = true
        :: is_shared -> is_shared = false
        :: !is_shared && !taker_holds && !holds[1] && !holds[2] && !holds[3] -> is_freed = true

        /* The second client, and time. */
        :: in_transit ->
            a_passed_token_works = !is_freed || has_failed;
            assert(a_passed_token_works);
            in_transit = false;
            transit_left = 0;
            taker_holds = !is_freed
        :: !in_transit || transit_left != 0 ->
            transit_left = (transit_left == 0 -> 0 : transit_left - 1);
            delay = (delay == 0 -> 0 : delay - 1)
        fi;

        /* While the client's lease is open, the server agrees with it. So a client whose calls
         * succeed has lost nothing unawares. */
        a_held_object_is_kept = standing != held || !is_open[lease] || (holds[lease] && !is_freed);
        a_cleaned_object_is_let_go = standing != absent || !holds[lease];
        assert(a_held_object_is_kept);
        assert(a_cleaned_object_is_let_go);
        number = 0; own = 0; answer = none; a_passed_token_works = false
    }
    od
}
