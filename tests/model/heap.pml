/* The heap, the collector's shared state, and the two properties. */

/* A word is an address and a colour. An address is an object (1 to 3, or 0 for null) and the
 * number of times that it had moved, so an old copy is one whose count is out of date. */
#define OBJECT(word) ((word) & 3)
#define ADDRESS(word) ((word) & 15)
#define ONE_MOVE 4
#define MARK_PAIR 48
#define REMAP_PAIR 192
#define FIRST_COLOUR 80
#define STALE(word, colour, pairs) (((word) & (pairs) & ~(colour)) != 0)

/* Sets of objects, and of threads, are bit masks. */
#define ONLY(word) ((1 << OBJECT(word)) & 14)
#define HAS(set, word) (((set) & ONLY(word)) != 0)
#define ME (1 << _pid)

#define ROOT 0
#define SPARE 3

/* At first the Root leads to object 1 and that to object 2, and both mutators hold object 1. */
byte slot[4] = {81, 82, 80, 0}; /* the Root, then each object's one Ref; 80 is FIRST_COLOUR */
byte current[4] = {0, 1, 2, 0}; /* each object's address; 0 if it is not allocated */
byte top[2] = 1;                /* each mutator's two registers */
byte below[2];
#define REGISTERS(thread) (ONLY(top[thread]) | ONLY(below[thread]))

byte epochs = FIRST_COLOUR; /* the colour that a checkpoint hands out */
byte asked;                 /* mutators that have not answered the handshake */
bool flushing;              /* the checkpoint is FlushShaded, not ReportStack */
byte stacks;

byte markings; /* that have ended */
bool marking;
byte predates_marking;
byte marked;
byte work;

bool copying;
byte moved_from[4];  /* the relocation set: each member's address when it was chosen */
byte unsettled;      /* members whose forwarding entry is empty */
byte true_copies[4]; /* threads that are copying the object, and have missed no write */

/* These only give the assertions their names. */
hidden byte no_reachable_object_is_lost;
hidden byte no_write_goes_to_an_old_copy;
hidden byte reachable;
hidden byte each;

inline note_write(holder) {
    if
    :: holder != ROOT ->
        no_reachable_object_is_lost = current[OBJECT(holder)] != 0;
        assert(no_reachable_object_is_lost);
        no_write_goes_to_an_old_copy = current[OBJECT(holder)] == holder;
        assert(no_write_goes_to_an_old_copy);
        true_copies[OBJECT(holder)] = 0
    :: else
    fi
}

inline check_unreachable(dead) {
    reachable = ONLY(slot[ROOT]) | REGISTERS(0) | REGISTERS(1);
    for (each : 0 .. 5) { /* two passes over the three objects */
        reachable = reachable | (HAS(reachable, each % 3 + 1) -> ONLY(slot[each % 3 + 1]) : 0)
    }
    no_reachable_object_is_lost = (reachable & (dead)) == 0;
    assert(no_reachable_object_is_lost)
}

inline look_up() {
    target = (moved_from[OBJECT(target)] == target -> current[OBJECT(target)] : target)
}

/* Relocator::forward(), on the caller's `target`. It cannot start unless `wanted`. */
inline forward(wanted) {
    if
    :: d_step { wanted && !HAS(unsettled, target) -> look_up() }
    :: wanted && HAS(unsettled, target) && !copying -> /* pin it, unless a copy comes first */
        d_step { unsettled = unsettled & ~ONLY(target); look_up() }
    :: d_step {
            wanted && HAS(unsettled, target) && copying ->
            true_copies[OBJECT(target)] = true_copies[OBJECT(target)] | ME
        }
        d_step {
            if
            :: HAS(unsettled, target) ->
                no_write_goes_to_an_old_copy = (true_copies[OBJECT(target)] & ME) != 0;
                assert(no_write_goes_to_an_old_copy);
                current[OBJECT(target)] = current[OBJECT(target)] + ONE_MOVE;
                unsettled = unsettled & ~ONLY(target)
            :: else
            fi;
            true_copies[OBJECT(target)] = 0;
            look_up()
        }
    fi
}

/* Healer::repair(), on the caller's `word` and `target`. A healed null has no colour. */
inline repair(holder, colour) {
    if
    :: slot[OBJECT(holder)] == word ->
        note_write(holder);
        slot[OBJECT(holder)] = (target == 0 -> 0 : target | colour)
    :: else
    fi
}
