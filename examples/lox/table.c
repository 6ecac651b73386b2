#include "table.h"

enum { FIRST_CAPACITY = 4 };

/* The table has room, and does not have the name. */
static void insert(Table* table, Name name, tenure_value value) {
    const size_t mask = table_capacity(table) - 1;
    size_t index = name.hash & mask;
    while (entry_key(&table->entries[index])) {
        index = (index + 1) & mask;
    }
    tenure_store_value(&table->entries[index].key, tenure_from_object(name.string));
    tenure_store_value(&table->entries[index].value, value);
    table->count++;
}

/* Slots are copied by a load and a store each, never by memcpy(). */
static Table* resized(Table* table, size_t capacity) {
    Table* copy = new_array(types.table, 2 * capacity);
    for (size_t index = 0; index < table_capacity(table); index++) {
        Entry* entry = &table->entries[index];
        tenure_string* key = entry_key(entry);
        if (key) {
            insert(copy, name_of(key), tenure_load_value(&entry->value));
        }
    }
    return copy;
}

Table* table_with(Table* table, Name name, tenure_value value) {
    tenure_slot* slot = table_find(table, name);
    if (slot) {
        tenure_store_value(slot, value);
        return table;
    }
    if (!table) {
        table = resized(NULL, FIRST_CAPACITY);
    } else if (table->count == table_capacity(table) / 4 * 3) {
        table = resized(table, 2 * table_capacity(table));
    }
    insert(table, name, value);
    return table;
}

void table_put(tenure_slot* field, Name name, tenure_value value) {
    Table* before = tenure_load(field);
    const Table* after = table_with(before, name, value);
    if (after != before) {
        tenure_store(field, after);
    }
}

Table* table_copy(Table* table) { return table ? resized(table, table_capacity(table)) : NULL; }
