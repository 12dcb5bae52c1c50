/* What a driver has already: an entry point, input and output, and the five `mem` functions. For Linux on x86-64. */
#include "runtime.h"

enum { call_write = 1, call_pread = 17, call_exit = 60 };

static long system_call(long number, long first, const void* second, size_t third, uint64_t fourth) {
  register uint64_t r10 __asm__("r10") = fourth;
  __asm__ volatile("syscall" : "+a"(number) : "D"(first), "S"(second), "d"(third), "r"(r10) : "rcx", "r11", "memory");
  return number;
}

static _Noreturn void leave(int status) {
  for (;;) system_call(call_exit, status, NULL, 0, 0);
}

size_t read_input(uint64_t offset, unsigned char* into, size_t size) {
  size_t done = 0;
  for (long count = 1; done < size && count != 0; done += (size_t)count) {
    count = system_call(call_pread, 0, into + done, size - done, offset + done);
    if (count < 0) die("cannot read standard input as a file");
  }
  return done;
}

bool write_output(const void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    const long count = system_call(call_write, 1, (const char*)data + done, size - done, 0);
    if (count <= 0) return false;
    done += (size_t)count;
  }
  return true;
}

void die(const char* message) {
  for (; *message != 0; ++message) system_call(call_write, 2, message, 1, 0);
  system_call(call_write, 2, "\n", 1, 0);
  leave(1);
}

/* The kernel leaves argc on the stack, and the arguments after it. */
__attribute__((used)) static void start(char** stack) { leave(run((int)(intptr_t)stack[0], stack + 1)); }
__asm__(".text\n.globl _start\n_start: mov %rsp, %rdi\n call start");

void* memmove(void* to, const void* from, size_t size) {
  unsigned char* target = to;
  const unsigned char* source = from;
  const bool forwards = (uintptr_t)to < (uintptr_t)from;
  for (size_t done = 0; done < size; ++done) {
    const size_t at = forwards ? done : size - 1 - done;
    target[at] = source[at];
  }
  return to;
}

void* memcpy(void* to, const void* from, size_t size) { return memmove(to, from, size); }

void* memset(void* to, int value, size_t size) {
  for (unsigned char* at = to; size != 0; --size) *at++ = (unsigned char)value;
  return to;
}

int memcmp(const void* left, const void* right, size_t size) {
  for (const unsigned char *a = left, *b = right; size != 0; --size, ++a, ++b) {
    if (*a != *b) return *a - *b;
  }
  return 0;
}

void* memchr(const void* data, int value, size_t size) {
  for (const unsigned char* at = data; size != 0; --size, ++at) {
    if (*at == (unsigned char)value) return (void*)at;
  }
  return NULL;
}
