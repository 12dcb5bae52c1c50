// The only two things that the core takes from libstdc++, so that the shared library needs libc alone. Both are reached
// only by a failed bounds check, which is a bug of ours. The version script keeps them private. The static library
// leaves them out, since there they would replace the program's own.
#include <cstdio>
#include <cstdlib>
#include <exception>

#ifdef __GLIBCXX__
namespace std {

void terminate() noexcept {
  fputs("wavescan: an internal check failed; please report this\n", stderr);
  abort();
}

void __glibcxx_assert_fail(const char* file, int line, const char* /*function*/, const char* condition) noexcept {
  if (file != nullptr && condition != nullptr) fprintf(stderr, "%s:%d: %s\n", file, line, condition);
  terminate();
}

}  // namespace std
#endif
