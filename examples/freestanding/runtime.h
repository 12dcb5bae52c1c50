/* All that cut.c asks of the system. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads fewer than `size` bytes only at the end of standard input, which must be a file. */
size_t read_input(uint64_t offset, unsigned char* into, size_t size);
bool write_output(const void* data, size_t size);
_Noreturn void die(const char* message);

/* The program. It returns the exit status. */
int run(int argc, char** argv);

#endif
