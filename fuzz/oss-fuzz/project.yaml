# To join OSS-Fuzz, add `homepage`, `main_repo` and `primary_contact`: see docs/contributing/fuzzing.md.
language: c++
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
  - undefined
architectures:
  - x86_64
