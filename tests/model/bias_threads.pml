/* The threads of bias.pml. The names are those of the library's functions. */

/* Variables, so that a failure is reported under these names. */
bool one_thread_holds_the_monitor = true;
bool no_lock_is_left_behind = true;

inline unlock_slow() {
    settle();
    d_step {
        locked = locked && !rooted[me];
        rooted[me] = false;
        own_view[me] = UNUSED;
        drain(me)
    }
}

inline try_lock() {
    seen = hash;
    if
    :: seen == open_key[me] ->
        maybe_stop_signal();
        write_entry(BIASED);
        maybe_stop_signal();
#ifdef WITHOUT_CHECK_AFTER_LOCK
        held = true
#else
        held = open_key[me] == seen;
        if
        :: held
        :: else ->
            write_entry(UNUSED);
#ifndef WITHOUT_UNDOING
            unlock_slow()
#endif
        fi
#endif
    :: else ->
        if
        :: open_key[me] != CLOSED && seen <= IDENTITY ->
            d_step { drain(me); held = hash == seen && !locked; locked = locked || held };
            if
            :: held -> write_entry(THIN)
            :: else
            fi
        :: true /* the object may await a bias */
        fi
    fi
}

inline lock_in_entry() {
    if
    :: open_key[me] == CLOSED ->
        settle();
        take_own_guard();
        d_step {
            must_settle[me] = true; is_open[me] = true; open_key[me] = key[me]; guarded[me] = false
        }
    :: else
    fi;
    seen = hash;
    if
    :: seen > IDENTITY && seen != key[me] -> revoke()
    :: else
    fi;
    seen = key[me];
    hash = (hash == NO_HASH && !locked -> seen : hash);
    try_lock()
}

/* A thread gives up where it would park, so a lock that is never released shows at the end. */
inline lock_in_stack() {
    seen = key[me];
    d_step { listed = hash == seen && !locked; locked = locked || listed };
    if
    :: listed
    :: else ->
#ifndef WITHOUT_IDENTITY_TO_CONTEND
        give_identity();
#endif
        atomic { listed = !locked; locked = true }
    fi
}

inline unlock_entry() {
    if
    :: own_view[me] == BIASED ->
        maybe_stop_signal();
        write_entry(UNUSED);
#ifndef WITHOUT_CHECK_AFTER_UNLOCK
        maybe_stop_signal();
        if
        :: open_key[me] == CLOSED -> unlock_slow()
        :: else
        fi
#endif
    :: own_view[me] == THIN && open_key[me] != CLOSED ->
        d_step { drain(me); locked = false };
        write_entry(UNUSED)
    :: else -> unlock_slow()
    fi
}

proctype locker(byte me) {
    byte seen, owner;
    bool held, listed;
    do
    :: atomic { attempts < LOCKS -> attempts++ };
        try_lock();
        if
        :: held
        :: !held -> lock_in_entry()
        :: !held /* the inline path cannot be opened */
        fi;
        if
        :: held
        :: else -> lock_in_stack()
        fi;
        if
        :: held || listed ->
            d_step {
                seen = 0;
                holders++;
                one_thread_holds_the_monitor = holders == 1;
                assert(one_thread_holds_the_monitor)
            };
            maybe_stop_signal();
            holders--;
            if
            :: held -> unlock_entry()
            :: else -> locked = false
            fi
        :: else
        fi;
        atomic { seen = 0; held = false; listed = false }
    :: attempts == LOCKS -> break
    od;
    finished++
}

/* Retires the first thread's key in a revocation on some other object, or hashes this one. */
proctype bystander(byte me) {
    byte seen, owner;
    if
    :: take_guard(0);
#ifndef WITHOUT_HANDSHAKE_TO_RETIRE
        handshake(0);
#endif
        key[0] = next_key;
        guarded[0] = false
    :: give_identity()
    fi;
    finished++
}

inline commit_one_store(t) {
    d_step {
        entry[t] != older[t] || older[t] != own_view[t] ->
        older[t] = (entry[t] == older[t] -> own_view[t] : older[t]);
        entry[t] = older[t]
    }
}

/* Buffered stores become visible in order, at any time. */
proctype memory() {
end:
    do
    :: commit_one_store(0)
    :: commit_one_store(1)
    od
}

init {
    atomic {
        key[0] = 2;
        key[1] = 3;
        run memory();
        run locker(0);
        run locker(1);
        run bystander(NOBODY)
    };
    finished == 3;
    no_lock_is_left_behind = !locked;
    assert(no_lock_is_left_behind)
}
