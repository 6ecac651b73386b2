/* Biased locking and its revocation. README.md says what is modelled. */

#ifndef LOCKS
#define LOCKS 3 /* attempts to lock, of both threads together */
#endif

/* The header's hash field holds one of these two, or a key. */
#define NO_HASH 0
#define IDENTITY 1
#define CLOSED 255

#define UNUSED 0
#define BIASED 1
#define THIN 2
#define SETTLED 3

#define NOBODY 2

byte hash = NO_HASH;
bool locked;

/* Each thread's InlineLocks. Its stores to the entry wait in a buffer, where only it sees them. */
byte open_key[2] = CLOSED;
bool must_settle[2];
byte entry[2];    /* what other threads see */
byte older[2];    /* after the earlier of two buffered stores */
byte own_view[2]; /* after both */

/* Each thread's LockOwner. */
byte key[2];
bool is_open[2];
bool guarded[2];
bool awaits_guard[2];
bool recorded[2];
bool rooted[2];

byte next_key = 4;
byte attempts;
byte holders;
byte finished;

inline drain(t) {
    entry[t] = own_view[t];
    older[t] = own_view[t]
}

inline write_entry(value) {
    d_step { entry[me] = older[me]; older[me] = own_view[me]; own_view[me] = value }
}

/* An atomic instruction is a fence, so taking a Guard drains the caller's buffer. */
inline take_own_guard() {
    d_step { drain(me); awaits_guard[me] = true };
    d_step { !guarded[me] -> guarded[me] = true; awaits_guard[me] = false }
}

inline take_guard(t) {
    d_step { !guarded[t] -> guarded[t] = true }
}

inline handshake(t) {
    if
    :: is_open[t] ->
        open_key[t] = CLOSED;
#ifndef WITHOUT_FENCE
        if
        :: awaits_guard[t] /* the owner has answered */
        :: d_step { drain(t) } /* membarrier() */
        fi;
#endif
#ifndef WITHOUT_RECORDING
        if
        :: entry[t] == BIASED -> d_step { locked = true; recorded[t] = true }
        :: else
        fi;
#endif
        is_open[t] = false
    :: else
    fi
}

#ifdef WITHOUT_SETTLING_BY_RECORD
#define IS_ROOTED (recorded[me] || entry[me] != UNUSED)
#else
#define IS_ROOTED (recorded[me] || entry[me] == THIN)
#endif

/* With its own Guard, a thread's handshake with itself is one step. */
inline settle() {
    if
    :: must_settle[me] ->
        d_step { drain(me); awaits_guard[me] = true };
        d_step {
            !guarded[me] -> awaits_guard[me] = false;
            recorded[me] = recorded[me] || is_open[me] && entry[me] == BIASED;
            locked = locked || is_open[me] && entry[me] == BIASED;
            open_key[me] = CLOSED;
            is_open[me] = false;
            rooted[me] = IS_ROOTED;
            own_view[me] = (rooted[me] -> SETTLED : entry[me]);
            drain(me);
            recorded[me] = false;
            must_settle[me] = false
        }
    :: else
    fi
}

inline maybe_stop_signal() {
    if
    :: settle()
    :: true
    fi
}

inline replace_hash(expected, value) {
    hash = (hash == expected -> value : hash)
}

/* `seen` is a key. */
inline revoke() {
    d_step { owner = (key[0] == seen -> 0 : (key[1] == seen -> 1 : NOBODY)) };
    if
    :: owner == NOBODY -> replace_hash(seen, NO_HASH)
    :: else ->
        if
        :: owner == me -> take_own_guard()
        :: else -> take_guard(owner)
        fi;
        if
        :: hash == seen -> handshake(owner); replace_hash(seen, IDENTITY)
        :: else
        fi;
        guarded[owner] = false
    fi;
    owner = 0
}

inline give_identity() {
    do
    :: seen = hash;
        if
        :: seen == IDENTITY -> break
        :: seen == NO_HASH -> replace_hash(NO_HASH, IDENTITY)
        :: else -> revoke()
        fi
    od
}

#include "bias_threads.pml"
