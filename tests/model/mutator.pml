/* A mutator and its barriers. Other threads can run between any two d_steps. */

#define TOP top[_pid]
#define BELOW below[_pid]
#define IS_ASKED ((asked & ME) != 0)
#define IS_STALE(word) STALE(word, good, MARK_PAIR | REMAP_PAIR)

#ifdef WITHOUT_MARK_TRAP
#define LOAD_BAD(word) STALE(word, good, REMAP_PAIR)
#else
#define LOAD_BAD(word) IS_STALE(word)
#endif
/* A healed null has no colour, but is armed. */
#define STORE_BAD(word) (word == 0 || IS_STALE(word))

byte operations_left = OPERATIONS;
bool spare_taken;

/* The mutators are alike, so nothing is missed if the first operation is always mutator 0's. */
#define HAS_TURN (operations_left > 0 && (_pid == 0 || operations_left < OPERATIONS))
#ifdef RAGGED_ONLY
#define MAY_BEGIN (HAS_TURN && markings == 0 && asked != 0 && !flushing)
#else
#define MAY_BEGIN HAS_TURN
#endif

/* Threads::answer() */
inline answer_if_asked() {
    if
    :: IS_ASKED ->
        if
        :: flushing -> work = work | shaded; shaded = 0
        :: else -> stacks = stacks | REGISTERS(_pid)
        fi;
        good = epochs;
        asked = asked & ~ME
    :: else
    fi
}

/* SlowPath::read() repeats until a poll after the read finds nothing, and a thread stays asked
 * until it answers. So the read that counts is made at a moment when the thread is not asked. */
inline read_and_poll() {
    d_step {
#ifndef WITHOUT_POLL
        answer_if_asked();
#endif
        word = slot[OBJECT(holder)];
        target = ADDRESS(word)
    }
}

/* Generation::needs_marking(): a thread shades nothing before its flip. */
inline shade() {
    shaded = shaded |
        (marking && !STALE(good, epochs, MARK_PAIR) -> ONLY(target) & predates_marking & ~marked : 0)
}

/* Healer::resolve(). It cannot start unless `is_bad`. */
inline resolve(is_bad) {
    if
    :: forward(is_bad && STALE(word, good, REMAP_PAIR)); d_step { shade() }
    :: d_step { is_bad && !STALE(word, good, REMAP_PAIR) -> shade() }
    fi
}

inline push(address) {
    BELOW = TOP;
    TOP = address
}

/* Dead values would multiply the states. */
inline forget() {
    holder = 0;
    value = 0;
    word = 0;
    target = 0
}

/* Nobody can tell when a register was cleared, so it is left until the thread's next action. */
inline drop_some() {
    if
    :: skip
    :: BELOW != 0 -> TOP = BELOW; BELOW = 0
    :: TOP != 0 -> TOP = 0; BELOW = 0
    fi
}

inline begin(object, stored) {
    operations_left--;
    holder = object;
    value = stored
}

inline load() {
    atomic {
        MAY_BEGIN ->
        drop_some();
        if
        :: begin(ROOT, 0)
        :: TOP != 0 -> begin(TOP, 0)
        fi;
        if
        :: LOAD_BAD(slot[OBJECT(holder)])
        :: else -> push(ADDRESS(slot[OBJECT(holder)])); forget(); goto end_of_operation
        fi
    }
    read_and_poll();
    if
    :: resolve(LOAD_BAD(word)); d_step { repair(holder, good); push(target); forget() }
    :: d_step { !LOAD_BAD(word) -> push(target); forget() }
    fi
}

inline overwrite() {
    note_write(holder);
    slot[OBJECT(holder)] = value | good;
    forget()
}

/* Uninterrupted: there is no check-in between the test of the old word and the write. */
inline store() {
    atomic {
        MAY_BEGIN ->
        drop_some();
        if
        :: begin(ROOT, TOP)
        :: TOP != 0 -> begin(TOP, BELOW)
        :: BELOW != 0 -> begin(BELOW, TOP)
        fi;
        if
        :: STORE_BAD(slot[OBJECT(holder)])
        :: else -> goto tested
        fi
    }
    read_and_poll();
    if
    :: resolve(IS_STALE(word));
tested:
        atomic { overwrite() }
    :: d_step { !IS_STALE(word) -> overwrite() }
    fi
}

/* A thread allocates in the eden of its own mark colour. The constructor's store has no test. */
inline allocate() {
    atomic {
        MAY_BEGIN && !spare_taken ->
        drop_some();
        operations_left--;
        spare_taken = true;
        current[SPARE] = SPARE;
#ifdef WITHOUT_BORN_BLACK
        predates_marking = predates_marking | ONLY(SPARE);
#else
        predates_marking = predates_marking | (STALE(good, epochs, MARK_PAIR) -> ONLY(SPARE) : 0);
#endif
        push(SPARE)
    }
    do
    :: d_step { IS_ASKED -> answer_if_asked() }
    :: d_step { note_write(TOP); slot[SPARE] = BELOW | good } break
    od
}

active [2] proctype mutator() {
    byte good = FIRST_COLOUR;
    byte shaded, holder, value, word, target;

end_of_operation:
    do
    :: d_step { TOP != 0 || BELOW != 0 -> note_write(TOP); note_write(BELOW) } /* plain fields */
    :: atomic { IS_ASKED -> drop_some(); answer_if_asked() }                   /* the signal */
    :: load()
    :: store()
    :: allocate()
    od
}
