enable_language(C)

add_executable(tenure_lox
    calls.c closures.c declarations.c emitter.c expressions.c failure.c main.c objects.c parser.c
    scanner.c scopes.c statements.c table.c value.c vm.c)
target_link_libraries(tenure_lox PRIVATE tenure::tenure)
set_target_properties(tenure_lox PROPERTIES
    OUTPUT_NAME tenure-lox C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
tenure_warnings(tenure_lox)
