#ifndef LOX_TABLE_H
#define LOX_TABLE_H

/* Hash tables from names to values, for globals, fields and methods. NULL is the empty table. Lox
 * never removes an entry. */

#include "value.h"

typedef struct Name {
    tenure_string* string;
    uint32_t hash;
} Name;

/* An address is no good as a hash, because objects move. */
static inline Name name_of(tenure_string* string) {
    return (Name){string, (uint32_t)tenure_hash(string)};
}

static inline Name intern_name(const char* text) {
    return name_of(checked(tenure_intern(text, strlen(text))));
}

static inline size_t table_capacity(const Table* table) {
    return table ? table->slot_count / 2 : 0;
}

static inline tenure_string* entry_key(Entry* entry) {
    return tenure_to_object(tenure_load_value(&entry->key));
}

/* The slot that holds the name's value, or NULL. Like any pointer into an object, it keeps the
 * table alive and in place while it is in a local. */
static inline tenure_slot* table_find(Table* table, Name name) {
    if (!table) {
        return NULL;
    }
    for (size_t index = name.hash;; index++) {
        Entry* entry = &table->entries[index & (table_capacity(table) - 1)];
        const tenure_string* key = entry_key(entry);
        if (key == name.string) {
            return &entry->value;
        }
        if (!key) {
            return NULL;
        }
    }
}

/* Returns the table, or a larger one to replace it. */
Table* table_with(Table* table, Name name, tenure_value value);

/* The same, for the table that a field refers to. */
void table_put(tenure_slot* field, Name name, tenure_value value);

Table* table_copy(Table* table);

#endif
