// The kernels of the sample capture. README.md says how they are built.
#define KERNEL __attribute__((global))
#define DEVICE __attribute__((device))

namespace sample {

DEVICE inline unsigned lane() { return __builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x(); }

// Each turn waits for an index, and then for the value that it names.
template <class T>
KERNEL void gather(const T* values, const unsigned* indices, T* sums, unsigned count) {
  T sum = 0;
  for (unsigned turn = 0; turn < count; ++turn) {
    const unsigned index = indices[lane() * count + turn];
    sum += values[index];
  }
  sums[lane()] = sum;
}
template KERNEL void gather<float>(const float*, const unsigned*, float*, unsigned);

// Arithmetic alone, so its waves compete for the vector unit and hide each other's time.
KERNEL void iterate(float* points, unsigned count) {
  float x = points[lane()];
  for (unsigned turn = 0; turn < count; ++turn) {
    x = 3.7f * x * (1 - x);
  }
  points[lane()] = x;
}

}  // namespace sample
