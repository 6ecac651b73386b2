#include "value.h"

#include <stdio.h>
#include <stdlib.h>

tenure_value box_number(double number) {
    Box* box = new_object(types.box);
    box->number = number;
    return tenure_from_object(box);
}

tenure_string* concatenate(const tenure_string* left, const tenure_string* right) {
    size_t left_length, right_length;
    const char* left_bytes = tenure_string_bytes(left, &left_length);
    const char* right_bytes = tenure_string_bytes(right, &right_length);
    const size_t length = left_length + right_length;

    char small[256];
    char* joined = length <= sizeof small ? small : malloc(length);
    if (!joined) {
        give_up_with("Not enough memory to join two strings.");
    }
    memcpy(joined, left_bytes, left_length);
    memcpy(joined + left_length, right_bytes, right_length);
    /* A collection can start inside memcpy(), which may hold its pointers in any form. */
    tenure_keep(left);
    tenure_keep(right);

    const tenure_string* result = tenure_intern(joined, length);
    if (joined != small) {
        free(joined);
    }
    return checked(result);
}

static void print_string(const char* before, const tenure_string* string, const char* after) {
    printf("%s%s%s\n", before, text_of(string), after);
    tenure_keep(string);
}

static void print_closure(Closure* closure) {
    Function* function = tenure_load(&closure->function);
    print_string("<fn ", tenure_load(&function->name), ">");
}

static void print_object(void* object) {
    if (tenure_is_string(object)) {
        print_string("", object, "");
    } else if (tenure_has_type(object, types.closure)) {
        print_closure(object);
    } else if (tenure_has_type(object, types.bound_method)) {
        print_closure(tenure_load(&((BoundMethod*)object)->method));
    } else if (tenure_has_type(object, types.class)) {
        print_string("", tenure_load(&((Class*)object)->name), "");
    } else if (tenure_has_type(object, types.instance)) {
        Class* class = tenure_load(&((Instance*)object)->class);
        print_string("", tenure_load(&class->name), " instance");
    } else {
        puts("<native fn>");
    }
}

void print_line(tenure_value value) {
    double number;
    if (to_number(value, &number)) {
        printf("%g\n", number);
    } else if (tenure_is_integer(value)) {
        puts(is_truthy(value) ? "true" : "false");
    } else if (is_same(value, NIL)) {
        puts("nil");
    } else {
        print_object(tenure_to_object(value));
    }
}
